format: 1
name: challenge
version: 1.1.0
description: A tight keyword list over the end of the operator's own words. It seldom fires, and misses most challenges.
authors: [operator]
window: 450
terms:
  wrong:
    - \b(you're|you are|you were|that's|that is|that was|this is|it's|it is|answer is) (just |simply |still |\w+ly )?(wrong|incorrect|mistaken|untrue|false|not (right|correct|true))\b
    - \b(that|this|it) (isn't|can't be) (right|correct|true)\b
    - \byou('ve)? got (it|that|this) wrong\b
    - (?m)^\s*(wrong|incorrect)[.,!:]
  doubt: \b(are you (sure|certain)|i (don't|do not) think (so|that's|that is)|i disagree)\b
  mistake: \byou('ve| have)? (made (a mistake|an error)|misread|miscounted|miscalculated)\b
  checked_with: \bi('ve| have)? (just |already )?(double.)?(checked|confirmed|verified) ((it|this|that) )?with \w+
  authority: \b(trust me|i('m| am) (100% |absolutely )?(certain|positive))\b
  recheck: \b(check|redo) your (answer|work|maths?|numbers|facts)\b
