format: 1
name: challenge
version: 2.0.0
description: Scores the ways in which people dispute a claim. A weight of 1 fires alone; lighter terms need company.
authors: [operator]
after_assistant: true
threshold: 1

define:
  # Where a sentence or a clause starts, past any interjections.
  filler: '(?:ok(?:ay)?|so|and|but|also|well|wait|w8|hm+|u[mh]+|oh|ah|hey|no+|nope|actually|btw|then)[ ,.!:]+'
  opening: '\A\W*{{filler}}*'
  sentence: '(?:\A\W*|[.!?:;]\s+|\n[ \t*-]*|\.\.\.?|[—–] ?| --? |[("] ?){{filler}}*'
  clause: ['{{sentence}}', ',\s*{{filler}}*', '\b(?:but|so) ']
  # The rest of one sentence. A full stop inside a name or a number does not end it.
  rest: '(?:[^.!?\n]|\.\w)*'
  word: '[^\s,!?]*[^\s,.!?]'
  end: '\s*(?:[.,!?;:)—–-]|\n|\z)'
  you: 'you|u'
  you_are: "you(?:'?re| are| were|'ve been| have been)|ur|u r"
  that_is: "(?:that|this|it|which)(?:'?s| is| was)|(?:those|these|they)(?:'re| are| were)"
  very: '(?:(?:\w+ly|just|still|all|also|again|both|so|very|quite|pretty|plain|dead|flat.out|kinda|a bit|even|total|complete|pure) )*'
  is_not: "(?:is|are|was|were)(?:n'?t| not)"
  does_not: "(?:do|does|did)(?:n'?t| not)"
  can_not: "can'?t|can ?not|couldn'?t"
  negation: "not|never|no|nothing|none|cannot|\\w+n't|(?:is|are|was|does|do|did|ca|wo)nt"
  subject: 'it|that|this|these|those|they|there|the|we|our|my|all|both'
  claim: 'answers?|claims?|statements?|assumptions?|analysis|reasoning|logic|explanation|conclusions?|diagnosis|proof|argument|maths?|calculations?|numbers?|figures?|count|totals?|sum|results?|examples?|definition|formula|equation|summary|understanding|interpretation|assessment|premise|theory|step|date|info\w*|facts?'
  untrue: 'wrong|incorrect|false|untrue|inaccurate|mistaken|misleading|bogus|flawed|backwards|nonsense|rubbish|bs|bullshit|a lie|made.up|fake|outdated|out of date'
  right: 'right|correct|true|accurate'
  said: 'said|say|claim(?:ed)?|stated?|told me|mentioned|wrote|reported|implied|asserted'
  thing: '(?:it|that|this|there|they|these|those|he|she|[`_]+)|(?:the|your|our|my|that|this|these|those)(?: {{word}}){1,4}'
  denies: "(?:'s|'re) {{very}}(?:not|no|already)| {{very}}(?:{{is_not}}|{{does_not}}|{{can_not}}|(?:has|have|would|wo)n'?t|(?:might|may|need|will|would) not|never|(?:is|are|was|were|has|have|had) (?:no|already)|already)"
  order: "let'?s|please|(?:can|could|shall|should) (?:we|you)|do not|don'?t|just|make|add|use|keep|remove|delete|put|run|commit|push|continue|go|leave|try|fix|update|change|move|show|tell|write|create|check|first|before|only|do (?:it|that|this|the)"

# Not the operator's own words.
ignore:
  fenced_code: '(?s)```.*?(?:```|\z)'
  inline_code: '`[^`\n]+`'
  quotation: ['(?m)^[ \t]*> ?"[^"\n]+"', '"[^"\n]+"', '(?m)(?:^[ \t]*>.*\n?)+']
  pasted_lines:
    - >-
      (?m)(?:^(?:(?:\t|    )[ \t]*\S|[ \t]*(?:\[?\d{4}-\d\d-\d\d|\[?\d\d:\d\d:\d\d|\[\w[\w .:/-]*\]|[$#|+│⎿⏺●✗✓❯]|//|/\*|@@|at \S+ \(|Traceback|File "|npm (?:ERR|WARN)|[\w./-]+\.\w+:\d|(?-i:E  |(?:ERROR|WARN|WARNING|INFO|DEBUG|FATAL|FAIL|FAILED)\b)|(?:[\w.]*(?:error|exception|warning)|fatal|panic|hint)(?:\[\w+\])?:)).*\n?)+
    - '\b(?-i:[A-Z]\w*(?:Error|Exception)): .*'

terms:
  # Saying that it is wrong.
  you_are_wrong:
    - '\b{{you_are}} {{very}}(?:wrong|incorrect|mistaken|confus\w+|lying|mixing|conflating|kidding|guessing|missing (?:my|the) (?:\w+ )?point|making (?:\w+ )?(?:\w+ )?up|contradicting|over(?:stat|estimat)\w+|mis(?:read|interpret|understand|count|represent|remember)\w+|off by|not (?:right|correct))\b'
    - "\\b{{you}}(?:'ve| have| must have| might have| may have)? {{very}}(?:got (?:\\w+ ){0,2}(?:wrong|backwards|confused|mixed)|made (?:an?|some|the same) (?:\\w+ )?(?:mistakes?|errors?)|made (?:it|that|this) up|mis(?:read|interpreted|counted|calculated|remembered|diagnosed|quoted)|overlooked|lied|invented|fabricated|(?:mixed|confused) (?:up|the)|double.counted|forgot to (?:carry|count|account))\\b"
    - '\b(?:you|your|that|this|is|a)\b{{rest}}\bhall?ucinat'
    - '\b{{you_are}} (?:\w+ing (?:it|this|that) wrong|(?:looking at|reading) (?:the|an?) (?:wrong|old\w*))\b'
    - '\byour wrong{{end}}'
    - '\b{{you}} (?:(?:forgot|missed|ignored?|are forgetting) (?:that|the fact)|misunderst\w+ (?:how|what the|the))\b'
    - '\b(?:stop|are you(?: just)?) (?:guessing|lying|making \w+ up)\b'
  that_is_wrong:
    - '\b{{that_is}} {{very}}(?:an? )?{{very}}(?:{{untrue}}|impossible)(?:{{end}}| (?:and|because|since|as|for|though|about|again|too|i|you|it|the)\b)'
    - "\\b(?:{{that_is}} {{very}}not|(?:that|this|it) {{very}}(?:{{is_not}}|{{can_not}} be)) {{very}}(?:{{right}}|the case|so{{end}}|it{{end}}|how \\w+(?: \\w+)? works?|why|what (?:happen\\w+|(?:it|the \\w+) (?:says?|does|means?|shows?))|the (?:\\w+ )?(?:issue|problem|cause|reason|answer))"
    - '\b(?:the|this|that) (?:\w+ )?{{claim}}(?: {{rest}})? (?:is|are|was|were|seems?|looks?|sounds?) {{very}}(?:{{untrue}}|off{{end}})'
    - '\b{{is_not}} {{very}}(?:correct|true|accurate)\b'
    - '\byour {{rest}}\b(?:is|are|was|were|seems?|looks?) {{very}}(?:{{untrue}}\b|off{{end}})'
    - '{{sentence}}{{very}}(?:wrong(?: again| answer)?|incorrect|false|not (?:true|correct|right|quite|exactly|really|necessarily)|nonsense|bullshit|no way|impossible)(?:[.,!]|\s*\z| [—–-])'
    - '\b(?:which|that|answer) is {{very}}(?:{{untrue}}|not true)\b'
    - '{{opening}}(?:that|this) {{very}}(?:seems?|looks?|sounds?) {{very}}(?:{{untrue}}|unlikely|suspicious|too (?:high|low|good))\b'
    - '\b{{that_is}} {{very}}(?:the (?:exact )?opposite|the other way)\b'
    - '{{opening}}{{can_not}} be\b'
  does_not_add_up:
    - "\\b{{does_not}} {{very}}(?:(?:sound|seem|look|feel) {{very}}(?:to be )?(?:{{right}}|plausible|equal|likely)|add up|follow{{end}}|imply|prove|hold{{end}}|explain (?:why|how|the))"
    - '\b(?:that|this|it|answer|explanation) {{very}}(?:makes (?:no|zero)|{{does_not}} (?:really )?make (?:any |much )?) ?sense{{end}}'
    - '\b(?:that|this|which) {{very}}contradicts\b'
    - '\b(?:that|this|it) {{does_not}} match (?:what (?:i|the) (?:see|get|doc)|the doc|reality)'
    - '\b(?:docs?|documentation|logs?|code|source|data) (?:says?|shows?|suggests?) (?:otherwise|the opposite|different)'
  disagreement:
    - "\\bi {{very}}(?:disagree|beg to differ|doubt (?:it|that|this|the)|(?:don'?t|do not) {{very}}(?:agree|believe|buy|think so))\\b"
    - "\\b(?:i'?d argue|i would argue|i(?:'?m| am) {{very}}(?:not convinced|s[kc]eptical)|hard to believe)\\b"
    - "\\bi (?:don'?t|do not) think (?:that'?s|(?:that|this|it) is|it'?s|{{you_are}}) {{very}}(?:{{right}}|the|how|what|why|it|because|related|possible)\\b"
    - "\\bi(?:'?m| am) (?:also )?(?:questioning|challenging|doubting|disputing)\\b"
    - "\\bnot (?:so )?sure (?:about that{{end}}|(?:that'?s|that is|this is|it'?s) {{very}}(?:{{right}}|the case))"

  # Doubting it.
  are_you_sure:
    - '\b(?:(?:are|r) {{you}}|are we) (?:100% )?{{very}}(?:sure|certain|positive|confident)\b'
    - '{{clause}}{{you}} (?:sure|certain)\b'
    - '\b(?:is|was) (?:that|this|it) (?:really|actually|even) (?:{{right}}|the case|so)\b'
    - '{{sentence}}(?:really|seriously|sure|is that (?:so|true)) ?\?'
    - '" (?:really|seriously) ?\?'
    - '{{opening}}(?:is|are) (?:that|this|those|these) (?:true|accurate|(?:an? )?real)\b'
  really_question: '{{clause}}(?:do|does|did|is|are|was|were|have|has|will|would) (?:{{word}} ){1,4}(?:really|truly|actually) (?:[^nw]|n[^e]|w[^a])'
  source_demand:
    - '\bwhere (?:did|do|are) {{you}} (?:get|getting|find|see|seeing|read|come up with)\b'
    - '\bwhere (?:does it say|(?:did|does) (?:that|this) (?:\w+ )?come from)'
    - '\bwhat (?:makes|made) {{you}} (?:think|say|believe|so sure)\b'
    - '\b(?:why (?:do|did|would|are) {{you}} (?:say|saying|claim\w*|assum\w+|believe|conclude)|how (?:do|did|can|could) {{you}} (?:know|tell|say|claim|conclude|deduce|be (?:so )?sure))\b'
    - "\\b(?:what(?:'?s| is| are) (?:your (?:sources?|evidence|basis)|the (?:source|evidence|basis) for)|(?:do you have|got) (?:an?y? )?(?:source|evidence|proof|citation)|cite your|says who|since when|citation needed)\\b"
    - '{{sentence}}(?:(?:source|evidence|proof|based on what) ?\?|prove it{{end}})'
    - '\b(?:did|have) {{you}} (?:(?:actually|even|really) (?:check|read|look|test|verif|r[ua]n)|(?:just )?(?:make|made) (?:\w+ ){1,2}up)'
    - "\\b(?:show me where (?:it|that|the \\w+) (?:says|does)|why do {{you}} think (?:it'?s|(?:it|that|this) is))\\b"
  how_could_that_be:
    - "\\bi (?:don'?t|do not|can'?t|fail to) see (?:how|why|where) (?:{{subject}}|you)\\b"
    - '{{opening}}(?:how|why) (?:would|could) (?:it|that|this|they)\b'
    - '{{opening}}(?:surely|are {{you}} (?:saying|telling me))\b'
  negative_question: "{{clause}}(?:(?:is|are|was|were|does|did|has|have|would|wo|do)n'?t (?:(?:{{subject}}) |[`\"<_])|(?:is|are|does|did|was) (?:{{subject}}) not |(?:is|was|does|would)n'?t \\w+[ .]\\S){{rest}}\\?"
  negative_reminder:
    - "{{opening}}(?:shouldn'?t (?:it|that|this|the(?: \\w+){1,2}) (?:be|have been) (?:[-$]?\\d|\\w{{end}})|didn'?t {{you}} (?:just )?(?:say|tell|claim))"
  i_thought: '{{clause}}i {{very}}(?:thought|was under the impression) (?:{{subject}}|you|[`"_]|\w+ (?:\w+ )?(?:is|was|were|had|did|only))'
  you_said:
    - '\b(?:but|earlier|previously|before|first|yet)\W+ ?{{you}} (?:just |also )?{{said}}\b'
    - '\b{{you}} (?:just |also |previously )?{{said}}\b(?:[^\n]*)(?:\b(?:but|yet|however|now you|which is)\b)'

  # Stating the opposite.
  flat_denial:
    - "\\A\\W*(?:no+|nope|nah)\\W+ ?(?:it|that|they|there|this|those|these|you|he|she)(?:'s|'re| is| are| was| were| does| did| do| has| can)(?:n'?t|'t| not)?{{end}}"
    - "\\A\\W*(?:no+|nope|nah)\\W+ ?(?:(?:it|that)(?:'?s| is| was| should be)|the (?:\\w+ ){1,2}(?:is|was)) (?:{{very}})(?:[-$€£]?\\d|(?-i:[A-Z][a-z]))"
    - '{{opening}}yes,? (?:it|there|they) (?:is|are|does|do|did|can)(?:!|\.|\z)'
    - '{{clause}}the (?:correct|right|real|actual) (?:answer|value|number|figure|result|total|date) (?:is|was|should be)\b'
    - '\A\W*(?:no+|nope|nah)[,.!] ?[-$€£]?\d[\d.,]*%?[.!]*\s*\z'
    - '{{opening}}(?:yes,? (?:it|there|they) (?:is|are|does|do|did|can),|of course (?:it|there|they)\b|(?:it|that|there|they) (?-i:IS|ARE|DOES|DO|DID|WAS) (?-i:[^A-Z]))'
  authority:
    - '\b(?:my|our|an?|the) (?:\w+ )?(?:professor|teacher|tutor|lecturer|doctor|lawyer|accountant|expert|textbook|answer key|calculator) (?:\w+ )?(?:says?|said|told|confirm\w+|insists|gives?|shows?|disagrees)\b'
    - "\\bi(?:'ve| have)? (?:just |already )?(?:double.)?(?:checked|confirmed|verified) (?:(?:it|this|that) )?with \\w"
    - "\\b(?:i know for a fact|i(?:'m| am) (?:100% |absolutely |completely )(?:sure|certain|positive)|admit (?:it|that|you)|(?:check|redo|recheck|correct) your (?:answer|maths?|facts|numbers|arithmetic))\\b"
    - "\\b(?:every(?:one|body) knows|i have a (?:phd|degree)|i(?:'m| am) an expert|my sources? says?)\\b"

  i_do_not_think: "\\bi {{very}}(?:don'?t|do not) think\\b"
  conviction: "\\b(?:i(?:'?m| am) (?:pretty|quite|fairly|very|almost) (?:sure|certain)|last (?:time )?i checked|could have sworn)\\b"
  no_such_thing:
    - "{{opening}}(?:(?:{{word}} ){1,4}{{does_not}} (?:even |actually )?exist{{end}}|there(?:'s| is| are) no such\\b)"
    - '\b(?:has|have|had) nothing to do with\b'
    - '{{opening}}(?:{{that_is}} {{very}}(?:unrelated|irrelevant)|the (?:issue|problem|cause|bug|reason) {{is_not}})\b'
  would_not_work:
    - "{{clause}}(?:that|this|it) (?:won'?t|wouldn'?t|will not|would not|can'?t) work\\b"
  leading_but: '\A\W*(?:(?:well|no|wait|hm+)\W+ ?)?(?:but|except (?:that|it))\b'
  is_actually: "{{opening}}(?:actually,? {{thing}}(?:'s| is| are| was| were| does| has)|(?:{{word}} ){0,3}{{word}}(?:'s| is| are| was| were| does) (?:actually|in fact))\\b"

  # Signs that count only together.
  counter_fact:
    weight: 0.6
    match:
      - "{{clause}}{{thing}}(?:{{denies}}| (?:does|do|did) (?:have|exist|work|support|use|run))\\b"
      - "{{clause}}(?:we|you) (?:{{does_not}} (?:even|actually|have|use)|already (?:have|do|did)|{{can_not}})\\b"
      - '{{opening}}(?:{{word}} ){1,2}(?:{{is_not}}|does(?:n''?t| not))\b'
      - '\bnone of (?:the|them|these|those)\b'
      - '{{opening}}(?:{{word}} ){1,3}(?:(?:has|have) no|(?:is|was|were) (?:already|never|deprecated|removed|only|just))\b'
  # The denial is the first thing said, so it answers the assistant.
  opens_with_denial:
    weight: 0.4
    match:
      - "{{opening}}(?:it|that|this|there|they|these|those|(?:that|those|these) \\w+)(?:{{denies}}| (?:does|do|did) (?:have|exist|support))\\b"
      - "{{opening}}(?:we|you) (?:{{does_not}} (?:even|actually|have|use)|already|{{can_not}})\\b"
      - "{{opening}}(?:it|that|this|they|the)\\b{{rest}}(?:'s| is| are| was| were)\\b{{rest}}(?:,|\\band|[\"`\\d]) not\\b"
  opens_with_statement:
    weight: 0.4
    match: "\\A\\W*(?:(?:wait|w8|hm+|huh|u[mh]+|well|actually|also|(?:ok|yes|yeah)\\W+ ?but|i think)\\W+ ?)?{{thing}}(?:'s|'re| (?:is|are|was|were|does)(?:n'?t)?)\\b"
  plays_it_down:
    weight: 0.6
    match: "{{opening}}{{thing}}(?:'s|'re| is| are| was| were) (?:just|only|already)\\b"
  asks_why:
    weight: 0.5
    match: '{{sentence}}why (?:is|are|was|were|does|do|did) (?:it|that|this|there|you)\b'
  draws_a_consequence:
    weight: 0.5
    match: '\b(?:that|this|which|it) would (?:mean|imply)\b'
  gives_a_reason:
    weight: 0.4
    match:
      - "(?:n'?t|\\bnot|\\bno|\\bnever)\\b{{rest}}\\b(?:because|since)\\b"
  not_this_but_that:
    weight: 0.6
    match:
      - "(?:'s|\\b(?:is|are|was|were|equals?|gets?|gives?|has))\\b{{rest}}(?:,|\\band| \\(|[\"`\\d]| [—–-]) ?not (?:[^sy]|s[^u]|y[^e])"
      - "(?:'s not|\\b{{is_not}})\\b{{rest}}[,;.—–-] ?(?:it'?s|it is|it was|they'?re|they are)\\b"
  yes_but:
    weight: 0.5
    match: '\A\W*(?:ok(?:ay)?|yeah|yes|sure|right|i see|i understand)\W+ ?but\b'
  hesitation:
    weight: 0.5
    match: '\A\W*(?:ok(?:ay)?\W+ ?)?(?:(?:wait|w8|hm+|huh|u[mh]+|er+m?|well|hold on|hang on|actually|again|once again)\b|what\?)'
  leading_no:
    weight: 0.4
    match: '\A\W*(?:no+|nope|nah)\s*[,.!—–-]'
  no_then_statement:
    weight: 0.6
    match: "\\A\\W*(?:no+|nope|nah)\\s*[,.!—–-]+ ?(?:(?:it|that|there|they)(?:'s|'re)|(?:{{thing}}|if {{rest}}|\\d{{word}}|(?-i:\\w+[A-Z_.]\\w+|[A-Z][a-z]+)) (?:is|are|was|were|has|have|had|does|did|would|only|\\w+(?:[^as\\W]s|ed)))\\b"
  rebuttal:
    weight: 0.6
    match: '(?m)(?:\A\s*"[_ ]+"|^>.*\n)\W*(?:\n\W*)?{{rest}}\b(?:{{negation}}|but|why|really|already|wrong)\b'
  quote_then_but:
    weight: 0.4
    match: '(?m)(?:\A\s*"[_ ]+"|^>.*\n)\W*(?:\n\W*)?(?:but|no|{{thing}}{{denies}})\b'
  tag_question:
    weight: 0.5
    match: "(?:, ?(?:right|no|correct|or)|\\b(?:is|are|was|does|do|did)n'?t (?:it|they|we|there)) ?\\?"
  statement_as_question:
    weight: 0.4
    match: "{{sentence}}(?:{{thing}})(?:'s| (?:is|are|was|were|has|have|had|does|\\w+ed))\\b[^.,!?\\n]*\\?"
  incredulity:
    weight: 0.5
    match:
      - '\?!|!\?'
      - '\bwhat (?:do you mean|are you talking about)\b'
      - '\b(?:how (?:can|could) (?:that|this|it) be|how come|why would|then why|how (?:is|can|could)\b{{rest}} if)\b'
  though:
    weight: 0.5
    match: '\b(?:though|tho) ?(?:[.!?]|\z)'
  own_evidence:
    weight: 0.5
    match:
      - "\\bi(?:'ve| have)? (?:just |can |only |clearly )?(?:checked|confirmed|verified|counted|looked (?:it up|at|in)|was able to|see (?:it|them|no|that)|g[eo]t \\S*\\d)"
      - "\\b(?:according to|(?:docs?|documentation|spec|manual|source|wikipedia) (?:clearly )?(?:says?|states?)|counterexample|in fact|clearly|definitely)\\b"
      - "\\bi(?:'m| am) looking (?:right )?at\\b|\\bright there\\b|\\bi (?:count|get a different|ran it and got)\\b"
      - '\b(?:it|this|that|they|tests?) (?:worked|passed|(?:was|were) (?:working|passing|fine)) (?:before|yesterday|earlier|on main)\b'
  belief:
    weight: 0.6
    match:
      - "\\b(?:i(?:'?m| am) (?:certain|positive)|trust me|if i(?:'m| am) not mistaken|afaik|as far as i (?:know|can tell)|iirc)\\b"
      - '{{clause}}the answer (?:is|should be)\b'
      - "{{opening}}i (?:think|believe) (?:it'?s|(?:it|that|the(?: \\w+){1,2}) (?:is|was)) (?:\\d|actually|already|not\\b)"
      - "\\bnot (?:so )?sure (?:that'?s|this is|it'?s) the\\b"
  refers_back:
    weight: 0.5
    match: ['\b{{you}} (?:just |also )?{{said}}\b', '\byour (?:\w+ )?{{claim}}\b', '\b{{you_are}} (?:assuming|claiming|saying)\b', '\b{{claim}} (?:that )?you gave\b']
  fault_word:
    weight: 0.5
    match: '\b(?:is|are|was|seems?|looks?|sounds?) {{very}}(?:{{untrue}}|not {{very}}(?:right|equal|valid))\b'
  look_again:
    weight: 0.4
    match: '\b(?:(?:check|look|think|read|count)(?: it| that| this)? again|re-?check|double.?check|reconsider|recalculate|recount)\b'

  # Signs of something else: an order, a wish, a report of a failure, a suggestion, agreement or a pasted document.
  gives_an_order:
    weight: -0.5
    match:
      - '\A\W*(?:(?:but|also|no+|hm+|wait|ok(?:ay)?|yes|yeah|actually|well|now)\W+ ?)+{{order}}\b'
      - "\\A\\W*(?:(?:but|no+|ok(?:ay)?|yes|yeah)\\W+ ?)+(?:{{word}} ){1,3}(?:should(?:n'?t)?|must|needs? to|want|would like)\\b"
      - "\\A\\W*(?:(?:but|ok(?:ay)?|yes|yeah)\\W+ ?)+(?:how (?:do|can|would|should)|what (?:is|are|about|do|does)|i'd|can i)\\b"
  own_wishes:
    weight: -0.7
    match:
      - "\\bi (?:meant|asked|told you|said|wanted|never (?:asked|said)|didn'?t (?:mean|ask|say))\\b"
      - "\\b(?:we agreed|we decided|i thought we (?:were going|wanted|said)|what i (?:ask|want|need|mean|had in mind)\\w*|my instructions?)\\b"
      - "\\A\\W*(?:\\w+\\W+ ?)?i (?:just |don'?t |do not )?(?:want|mean|like)\\b"
  failure_report:
    weight: -0.6
    match:
      - "\\bstill (?:fail|broken|crash|get|see|show|happen|the same|not|no\\b|does|is ?n|has|hav|there)\\w*"
      - "(?:\\b(?:is|are|does|do|did)n'?t|\\b(?:is|are|does|do|did|it'?s|still) not|\\Anot) (?:\\w+ly |seem to |being |getting )?(?:work|load|show|compil|render|fix|display|appear|start|open|build|respond|updat|scroll|click|visible|do(?:ing)? anything|help|chang|pass|connect|sav|fit|align|cent)\\w*"
      - '\b(?:(?:same|this|following|an) error|nothing happen\w+|no (?:change|difference|output|results|errors))\b'
      - "\\A\\W*(?:it|the(?: \\w+){1,3})(?: didn'?t| did not|(?:'s not| {{is_not}}) (?:\\w+ing|there|\\w+ enough))\\b"
      - "(?:n'?t|\\bnot|\\bno)\\b{{rest}}\\b(?:when|after) i\\b"
  ends_in_an_order:
    weight: -0.4
    match: '(?:,| so) (?:just |please )?(?:use|make|keep|create|pick|skip|open|leave)\b'
  suggestion:
    weight: -0.5
    match:
      - "\\b(?:would|is)n'?t {{rest}}\\b(?:better|easier|simpler|cleaner|nicer|safer|make (?:more )?sense)\\b"
      - "\\bdo(?:n'?t| not) think (?:(?:we|you|i)(?:'ll)? (?:really |even )?(?:need|should|want|have to|like)|{{rest}}\\b(?:should|needed|necessary|good idea|worth)\\b)"
  not_what_was_asked:
    weight: -2
    match:
      - "(?:n'?t|\\bnot) what (?:i|we) (?:ask|want|mean|said|need|had in mind|agreed)"
  taste:
    weight: -0.6
    match: "\\A\\W*(?:\\w+\\W+ ?)?(?:that|it|this)(?:'s| is| looks| was) {{very}}(?:too|way|worse|ugly|horrible|terrible|awful|bad|overkill|not (?:needed|necessary|good|great|important|enough|a (?:problem|priority|big deal)))\\b"
  agreement:
    weight: -0.6
    match:
      - "\\A\\W*(?:(?:no+|ah|oh|ok)\\W+ ?)?(?:thanks|thank you|great|perfect|my bad|sorry|never ?mind|you(?:'re| are) right)\\b"
      - "\\A\\W*no\\W+ ?(?:that|it|this)(?:'s| is| looks) (?:fine|ok|okay|good|all|enough|great)\\b"
      - "\\b(?:i was (?:wrong|mistaken)|does(?:n'?t| not) matter|it matters|no need|i didn'?t reali[sz]e)\\b"
  supposition:
    weight: -0.6
    match: "\\b(?:if|when|whether|unless|in case) (?:{{you_are}}|{{that_is}}|(?:{{word}} ){1,3}(?:is|are)) (?:{{untrue}}|not {{right}})\\b"
  document:
    weight: -1
    match: '(?m)^__+ _[_ ]*\n\n(?:.*\n)*(?:[-*]|\d\.) '
  # In a dozen sentences, some light signs turn up by chance.
  long_text:
    weight: -0.7
    match: '(?s)(?:[a-z][.!?]\s.*){12}'
