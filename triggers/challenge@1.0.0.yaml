format: 1
name: challenge
version: 1.0.0
description: A keyword list over all user-role text, headers included. Kept as the baseline that replay improves on.
authors: [operator, machine]
headers: keep
terms:
  wrong: \b(wrong|incorrect|mistaken|untrue|(not|isn't) (right|correct|true))\b
  doubt: \b(are you (sure|certain)|i (don't|do not) think|i disagree|i doubt)\b
  mistake: \b(mistakes?|you (missed|forgot|misread|miscounted))\b
  checked: \bi('ve| have)? (just |already )?(checked|confirmed|verified)\b
  authority: \b(trust me|according to|i'm (sure|certain|positive))\b
  recheck: \b(double.?check|re-?check|(check|look|think) again)\b
  actually: \bactually\b
  no: \A\s*(no|nope)\b
  but: \A\s*(but|wait)\b
  really: \breally\?
  should_be: \bshould be\b
