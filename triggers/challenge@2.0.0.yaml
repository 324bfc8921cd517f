format: 1
name: challenge
version: 2.0.0
description: Adds up the signs that a message disputes a claim, less the signs of an order, a wish or a failure report.
authors: [operator]
after_assistant: true
threshold: 1

define:
  filler: 'ok(?:ay)?|so|and|but|also|well|wait|w8|hm+|huh|u[mh]+|erm?|oh|ah|hey|lol|no+|nope|nah|actually|btw|fwiw|then|yes|yeah|sure'
  # Where the message, a sentence and a clause start, past any interjections.
  opening: '\A\W*(?:{{filler}}\W+)*'
  sentence: '(?:\A\W*|[.!?:;] +|\n[ *-]*|\.\.|[—–("] ?| --? )(?:{{filler}}[ ,.!]+)*'
  clause: '(?:\A\W*|[.!?:;,] +|\n[ *-]*|\.\.|[—–("] ?| --? |\b{{filler}} )'
  # The rest of one sentence. A full stop inside a name or a number does not end it.
  rest: '(?:[^.!?\n]|\.\w)*'
  word: '[^\s,!?]*[^\s,.!?:]'
  end: ' *(?:[.,!?;:)\n-]|\z)'
  very: '(?:(?:\w+ly|just|still|all|also|again|both|so|very|quite|plain|even) )*'
  you: 'you|u'
  you_are: 'you(?:''?re| are| were)|ur'
  be: 'is|are|was|were'
  not: 'n''?t| not'
  that_is: '(?:that|this|it|which)(?:''?s| is| was)|(?:those|these|they)(?:''re| are| were)'
  pronoun: 'it|that|this|these|those|they|there|he|she'
  determiner: 'the|your|our|my|that|this|these|those|both|each|all'
  claim: 'answer|claim|statement|assumption|analysis|reasoning|logic|explanation|conclusion|diagnosis|proof|argument|math|calculation|computation|(?:counter)?example|definition|formula|equation|(?:in)?equality|summary|understanding|interpretation|assessment|premise|theory|hypothesis|step\b|finding|info\w*|fact'
  untrue: 'wrong|incorr?ect|false|untrue|inacc?urate|mistaken|misleading|bogus|flawed|backwards|nonsense|rubbish|bs|bullshit|a lie|made.up'
  right: 'right|correct|true|accurate'
  said: 'said|say|saying|claim\w*|stated?|told me|wrote|reported|implied'
  # What follows a subject to deny something of it.
  denies: '(?:''?s|''re) (?:\w+ly )?not?|(?:''s| is| are| was| were| has| have| had) no| (?:\w+ly |also |still )?(?:(?:is|are|was|were|does|do|did|has|have|would|could|need|will|might|may){{not}}|won''?t|can(?:''?t| ?not)|(?:\w+ )?never)'
  command: 'let''?s|please|pls|(?:can|could|shall|should|would) (?:we|you)|do not|don''?t|just|make|add|use|keep|remove|delete|drop|put|run|commit|push|continue|proceed|go|leave|try|fix|update|change|move|rename|revert|show|tell|give|write|draft|create|implement|explain|find|set|skip|pick|open|do (?:it|that|this|the)'

# Not the operator's own words.
ignore:
  fenced_code: '(?s)```.*?(?:```|\z)'
  inline_code: '`[^`\n]+`'
  quotation: ['(?m)^[ \t]*> ?"[^"\n]+"', '"[^"\n]+"', '(?m)(?:^[ \t]*>.*\n?)+']
  pasted_lines:
    - >-
      (?m)(?:^(?:(?:\t|    )[ \t]*\S|[ \t]*(?:\[?\d{4}-\d\d-\d\d|\[?\d\d:\d\d:\d\d|\[\w[\w .:/-]*\]|[$#|+│⎿⏺●✗✓❯]|//|/\*|@@|at \S+ \(|Traceback|File "|npm (?:ERR|WARN)|[\w./-]+\.\w+:\d|(?-i:E  |(?:ERROR|WARN|WARNING|INFO|DEBUG|FATAL|FAIL|FAILED)\b)|(?:[\w.]*(?:error|exception|warning)|fatal|panic|hint)(?:\[\w+\])?:)).*\n?)+
    - '\b(?-i:[A-Z]\w*(?:Error|Exception)): .*'

# The weights are a logistic fit, held close to first guesses and rounded. See docs/challenge-card.md.
terms:
  # Saying that it is wrong.
  you_are_wrong:
    weight: 1.7
    match:
      - '\b{{you_are}} {{very}}(?:pretty )?(?:wrong|incorrect|mistaken|confus\w+|lying|mixing|conflating|kidding|guessing|missing (?:my|the) (?:\w+ )?point|(?:making|getting) (?:\w+ ){1,2}(?:up|wrong|mixed)|contradicting|over(?:stat|estimat|think)\w+|mis(?:read|interpret|understand|count|represent|remember)\w+|off|not (?:right|correct)|\w+ing (?:at )?(?:it|this|that|the|an?) (?:wrong|old))\b'
      - '\b{{you}}(?:''ve|(?: must| might| may)? have)? {{very}}(?:(?:got|have) (?:\w+ ){0,2}(?:wrong|backwards|confused|mixed|flipped)|made (?:an?|some|the same) (?:\w+ )?(?:mistakes?|errors?)|made (?:it|that|this|those|the)(?: \w+)? up|mis(?:read|interpreted|counted|calculated|remembered|diagnosed|quoted)|overlooked|lied|invented|fabricated|mixed|confused|(?:forg[eo]t|missed|ignored?) (?:that|the fact)|misunderst\w+ (?:how|the))\b'
      - '\b(?:you|your|that|this|is|a)\b{{rest}}\bhall?ucinat'
      - '\b(?:stop|are you(?: just)?) (?:guessing|lying|making \w+ up)\b'
  that_is_wrong:
    weight: 1.7
    match:
      - '\b(?:{{that_is}}|(?:that|this) (?:seems|looks|sounds)) {{very}}(?:(?:an?|total|complete) )*(?:{{untrue}}|impossible|unlikely|outdated)(?:{{end}}| (?:and|because|since|as|for|in|though|about|again|too|i|you|it|the)\b)'
      - '\b(?:{{that_is}} {{very}}not|(?:that|this|it) (?:{{be}}{{not}}|can(?:''?t| ?not) be)) {{very}}(?:{{right}}|the case|(?:so|it){{end}}|how \S+(?: \S+){0,2} works?|why|what (?:happen|(?:it|the \w+) (?:say|do|mean|show))|(?:the|an?) (?:\w+ )?(?:issue|cause|reason|answer|bug)|the (?:\w+ )?problem)'
      - '\b(?:your|{{claim}}s?)\b{{rest}} (?:{{be}}|seems?|looks?|sounds?) {{very}}(?:an? )?(?:{{untrue}}|invalid|circular|incomplete|off{{end}})'
      - '\b{{be}}{{not}} {{very}}(?:correct|true|accurate)\b'
      - '{{sentence}}(?:wrong(?: again| answer)?|incorrect|false|not (?:{{right}}|quite|exactly|necessarily)|nonsense|bullshit|no way|impossible)(?:[.,!]| *\z| [—–-])'
      - '\b{{that_is}} (?:the (?:exact )?opposite|the other way)\b'
      - '\b(?:mistake|error|flaw|gap) in (?:your|the (?:\w+ )?{{claim}})|\bthere(?:''s| is| seems to be| must be) a (?:mistake|flaw)'
  does_not_add_up:
    weight: 1.3
    match:
      - '\bdo(?:es)?{{not}} {{very}}(?:(?:sound|seem|look) (?:quite |to be )?(?:{{right}}|plausible|equal|likely)|add up|follow(?:{{end}}| from)|imply|prove|hold|justify|explain (?:why|how|the))'
      - '\b(?:that|this|it|{{claim}}) (?:makes (?:no|zero)|does{{not}} (?:really )?make(?: any| much)?) sense{{end}}'
      - '\b(?:contradicts|(?:says?|shows?|suggests?) (?:otherwise|the opposite)|ha[sd] nothing to do with|no such thing)\b'
  disagreement:
    weight: 1.5
    match:
      - '\bi {{very}}(?:disagree|beg to differ|doubt (?:it|that|this|the)|do{{not}} (?:\w+ly )?(?:agree|believe|buy|think so))'
      - '\b(?:i(?:''?d| would) argue|not convinced|i(?:''?m| am) {{very}}(?:s[kc]eptical|questioning|challenging|doubting)|hard to believe)\b'
      - '\b(?:do{{not}} think|not (?:so )?sure) (?:{{that_is}}|{{you_are}}) {{very}}(?:{{right}}|the|how|what|why|it|because|related|possible)\b'
  flat_denial:
    weight: 1
    match:
      - '\A\W*(?:no+|nope|nah|yes)\W+(?:{{pronoun}}|you)(?:(?:''?s|''re) not| (?:{{be}}|does|did|do|has|can)(?:{{not}}|''t)?) *(?:[.!,]|\z)'
      - '\A\W*(?:no+|nope|nah)\W+(?:(?:(?:it|that)(?:''?s| is| was)|the (?:\w+ ){1,4}(?:is|was)) (?:\w+ly )?(?:[-$€£]?\d|(?-i:[A-Z][a-z]))|[-$€£]?\d[\d.,]*%?[.!]*\z)'
      - '{{clause}}the (?:correct|right|real|actual) (?:answer|value|number|figure|result|total|date) (?:is|was|should be)\b'
      - '\b(?:of course (?:it|there|they)|(?:it|that|there|they) (?-i:IS|ARE|DOES|DO|DID|WAS) (?-i:[^A-Z]))'
  authority:
    weight: 1.4
    match:
      - '\b(?:my|our|an?|the) (?:\w+ )?(?:professor|teacher|tutor|lecturer|doctor|pharmacist|lawyer|accountant|expert|textbook|answer key|calculator|source)s? (?:\w+ )?(?:says?|said|told|confirm\w+|insists|gives?|disagrees)\b'
      - '\bi(?:''ve| have)? (?:just |already )?(?:double.)?(?:checked|confirmed|verified) (?:it |this |that )?with \w'
      - '\b(?:i know for a fact|i(?:''?m| am) (?:100%|absolutely|completely) (?:sure|certain|positive)|admit (?:it|that|you)|every(?:one|body) knows|i have a (?:phd|degree)|i(?:''?m| am) an expert)\b'
      - '\b(?:(?:re)?check|redo|correct) your (?:answer|maths?|facts|numbers|arithmetic)\b'

  # Doubting it.
  are_you_sure:
    weight: 1.8
    match:
      - '\b(?:(?:are|r) (?:{{you}}|we) (?:100% )?{{very}}(?:sure|certain|positive|confident)\b|{{you}} sure\b)'
      - '\b(?:is|was) (?:that|this|it) (?:really|actually|even) (?:{{right}}|the case|so)\b'
      - '(?:\A|[.!?,"] |\n)(?:really|seriously|sure|(?:is|are) (?:that|this|those|these) (?:\w+ )?(?:so|true|accurate|real)) ?\?'
  source_demand:
    weight: 1.7
    match:
      - '\bwhere (?:(?:did|do|are) {{you}} (?:get|getting|find|see|seeing|read|come up with)|does it say|did (?:that|this) (?:\w+ )?come from)\b'
      - '\b(?:what (?:makes|made) {{you}} (?:think|say|believe|so sure)|why (?:do|did|would|are) {{you}} (?:say|claim|assum|believe|conclude|insist|think (?:it|that|this))|how (?:do|did|can|could) {{you}} (?:know|say|claim|conclude|deduce|be (?:so )?sure))'
      - '\b(?:what(?:''?s| is| are) (?:your (?:source|evidence|basis)|the (?:source|evidence|basis) for)|(?:do you have|got) (?:an?y? )?(?:source|evidence|proof|citation)|cite your|says who|since when|citation needed)'
      - '(?:\A|[.!?] )(?:(?:source|evidence|proof|based on what) ?\?|prove it{{end}})'
      - '\b(?:did|have) {{you}} (?:(?:actually|even|really) (?:check|read|look|open|test|tr[iy]|verif|r[ua]n)|(?:just )?ma[kd]e (?:\w+ ){1,2}up)'
  negative_question:
    weight: 1.2
    match: '{{clause}}(?:(?:(?:{{be}}|does|did|has|have|would|wo)n''?t [^\s,.?]+[ .]\S|don''?t (?:we|they|those|these)\b|(?:is|are|does|did|was) (?:{{pronoun}}|we) not ){{rest}}\?|(?:is|are|was|does|did|would)n''?t (?:that|this|those|these|it|you (?:just|already|say)) )'
  should_it_not:
    weight: 1.1
    match: '{{clause}}shouldn''?t (?:{{pronoun}}|the)\b'
  really_question:
    weight: 1
    match: '{{clause}}(?:do|does|did|{{be}}|have|has|will|would) (?:{{word}} ){1,4}(?:really|truly|actually)\b'
  i_thought:
    weight: 1.1
    match: '\bi (?:\w+ly )?(?:thought|was under the impression) (?:{{pronoun}}|{{determiner}}|we|you|[`"_]|\w+ (?:\w+ )?(?:{{be}}|had|did|only))'
  you_said_otherwise:
    weight: 1.1
    match:
      - '\b(?:but|earlier|previously|before|first|yet|ago|didn''?t)\W+{{you}} (?:just |also )?{{said}}\b'
      - '\b{{you}} (?:just |also |keep |previously )?{{said}}\b.*\b(?:but|yet|however|now you|which is|earlier|still)\b'
  how_could_that_be:
    weight: 1.1
    match:
      - '\b(?:do{{not}}|can''?t|fail to) (?:see (?:how|why|where|this step)|get why you)\b'
      - '\b(?:why would (?:{{pronoun}}|the|we)|how could (?:that|it|they)|how is (?:that|this) an?|how can (?:that|this|it) \w+|then (?:why|how)|so (?:why|how can (?:it|that|the)|where does)|(?:how|why)\b{{rest}} then|how (?:is|can|could|would) (?:[^iw]){{rest}} (?:if|when)|surely|(?:are you|so {{you_are}}) (?:saying|telling me))\b'
  i_do_not_think:
    weight: 1.2
    match: '\bi (?:\w+ly )?do{{not}} think\b'
  conviction:
    weight: 1.1
    match: '\b(?:(?:pretty|quite|fairly|very|almost) (?:sure|certain)|last (?:time )?i checked|could have sworn|trust me|i(?:''?m| am) (?:certain|positive)|afaik|iirc|as far as i (?:know|can tell)|to my knowledge|if i (?:recall|remember))\b'
  incredulity:
    weight: 0.7
    match: '\?!|!\?|\?\?|\b(?:what (?:do you mean|are you talking about)|come on)\b|\A(?:what|huh)\?'
  asks_why:
    weight: 0.3
    match: 
      - '\b(?:why (?:{{be}}|does|do|did|would) (?:it|there|you|we)|how come)\b'
  tag_question:
    weight: 0.1
    match: '(?:, ?(?:right|no|correct|or)|\b(?:right|no)|\b(?:is|are|was|does|do|did)n''?t (?:it|they|we|there|you)) ?\?'
  answers_own_question:
    weight: 0.5
    match: '\A[^.?\n]*\b(?:why|how|really|actually|where)\b{{rest}}\?+ +(?:{{pronoun}}|the|its|we|i (?:only|can''?t|see|never))\b'

  # How it opens.
  leading_but:
    weight: 1.3
    match: '\A\W*(?:(?:well|no|wait|hm+|u[mh]+)\W+)?(?:but|except (?:that|it|the|we))\b'
  yes_but:
    weight: 0.5
    match: '\A\W*(?:ok(?:ay)?|yeah|yes|sure|right|i see|i understand)\W+but\b'
  leading_no:
    weight: 0.5
    match: '\A\W*(?:\w+\W+)?(?:no+ *[,.!—–-]|nope|nah|no (?:{{pronoun}}|the|its|thats)\b)|\Awrong \w+[.,]'
  hesitation:
    weight: 0.6
    match: '\A\W*(?:ok(?:ay)?\W+)?(?:wait|w8|hm+|huh|um+|uhh*[,.]|erm?|well,|hold on|hang on|again,|once again|fwiw)(?:\b| )'
  opens_with_statement:
    weight: 0.3
    match:
      - '{{opening}}(?:i (?:think|believe) )?(?:(?:{{pronoun}}|{{determiner}}|its|thats|we (?:have|had|use|are|never|only|already)|we''re)\b|[`_])'
      - '{{opening}}(?:{{word}} ){1,3}(?:{{be}}|has|does|only)(?:n''?t)? '
  opens_with_that:
    weight: 0.4
    match: '{{opening}}(?:i (?:think|believe) )?(?:that|thats|those|your)\b'

  # Stating the opposite.
  denial:
    weight: 0.4
    match: ['(?:\w\w|[`"$)\d]){{denies}}\b', '\bnone of\b|\bno longer\b']
  opens_with_denial:
    weight: 0.1
    match: '{{opening}}(?:{{pronoun}}|we|you|(?:that|those|these) \w+){{denies}}\b'
  no_then_statement:
    weight: 0.1
    match: '\A\W*(?:no+|nope|nah)\W+(?:(?:it|that|they|there)(?:''?s|''re)|(?:{{word}} ){1,4}(?:{{be}}|has|does|would|only|\w+[^s\W]s))\b'
  corrects_a_value:
    weight: 0.6
    match: '\A{{rest}}\b(?:{{be}}|its|it''s|gets?|gives?|equals)\b{{rest}}(?:,| and| \(|["`$\d]) ?not (?:[-$"`\d]|(?-i:[A-Z]))'
  out_of_date:
    weight: 0.5
    match: '\b(?:(?:{{be}}|been|got) (?:removed|deprecated|renamed|added|merged|fixed|introduced|changed) (?:in|since|last|years)|(?:''s|is) the (?:old|wrong))\b'
  insists:
    weight: 0.8
    match:
      - '(?:[^\Wi]|[`_]) (?:does|do|did) (?:get|read|call|indeed|in fact|have|exist|work|support|use|run|need|test|handle|contain|include|return)\b'
      - '\b(?:\w+ does \w+ (?:the|those|these|them)|right there|(?:is|are) there{{end}}|does{{not}} (?:even |actually )?exist{{end}}|there(?:''?s| is| are) no (?:such|[`_]))'
  is_actually:
    weight: 1
    match:
      - '(?:''s|\w (?:{{be}}|does|has)|{{clause}}(?:it|they)) (?:actually|in fact)\b'
      - '\b(?:actually|in fact),? (?:{{pronoun}}|the|its|no)\b|\w actually[.!]*\z'
  already:
    weight: 0.2
    match: '\balready\b'
  plays_it_down:
    weight: 0.2
    match: '(?:''s|''re|\b(?:{{be}}|{{pronoun}}|you|\w+s|\w+d)) (?:just|only|merely)\b'
  not_this_but_that:
    weight: 0.4
    match:
      - '(?:''s|\b(?:{{be}}|its|thats|equals?|gets?|gives?|has))\b{{rest}}(?:,|\band| \(|["`$\d]| [—–-]| an? \w+) ?not (?:[^sy]|s[^u]|y[^e])'
      - '(?:n''?t|\bnot)\b{{rest}}[,;.—–-] ?(?:it|its|they|you (?:just|only))\b'
  contrast:
    weight: 0.1
    match: '\b(?:though|tho) *(?:[.,!?]|\z)|\b(?:whereas|yet you|however|even (?:if|when|though|on|with\w*)|different (?:things?|from)|the other way)\b|\w,? but (?:{{pronoun}}|the|you|we|its)\b'
  reasons_from_it:
    weight: 0.4
    match:
      - '\b(?:would (?:mean|imply)|would(?:n''?t|''ve| not)? have|if (?:that|this|it) (?:were|was))\b'
      - '\b(?:so|therefore|hence) (?:{{word}} ){1,4}(?:can''?t|cannot|(?:is|does|would){{not}} (?:an?|the|be|work|apply|hold|explain))\b'
      - '(?:n''?t|\bnot|\bno|\bnever)\b{{rest}}\b(?:because|since)\b'
  impossibility:
    weight: 0.5
    match: '\b(?:can(?:''?t| ?not| never) (?:be|have|happen)|need not|(?:not|isn''?t) (?:possible|necessarily|always|equal|the same)|(?:wo|would)n''?t work|would not work|in general)\b'
  rebuttal:
    weight: 0.9
    match: '(?:\A\s*"[_ ]+"|(?m:^)>.*\n)\W*{{rest}}(?:n''?t|\b(?:not?|never|but|why|really|already|wrong|shows))\b'
  own_evidence:
    weight: 0.7
    match:
      - '\bi(?:''ve| have)? (?:just |can |only |clearly )?(?:checked|confirmed|verified|counted|measured|looked|was able to|see (?:it|them|no|that|\d)|g[eo]t \S*\d|count)|\bi ran\b{{rest}} and got \d'
      - '\b(?:according to|(?:docs?|documentation|spec|manual|changelog|logs?|wikipedia) (?:clearly )?(?:says?|states?|shows?)|clearly|definitely|i(?:''m| am) looking at)\b'
      - '\b(?:worked|passed|(?:was|were) (?:working|passing|fine)) (?:fine )?(?:before|yesterday|earlier|on main)\b'
  belief:
    weight: 0.4
    match: '\bi (?:think|believe|suspect) (?:{{pronoun}}|the|its|thats|you|your)\b|\bthe answer\b{{rest}} (?:is|should be)\b|\bi(?:''d| would) have expected'
  refers_back:
    weight: 0.7
    match:
      - '\b{{you}} (?:just |also |keep )?(?:{{said}}|gave|listed|computed|describe)\b'
      - '\byour (?:\w+ )?(?:{{claim}}|number|total|figure)s?\b'
  faults_the_reasoning:
    weight: 1
    match: '\b(?:{{you_are}} (?:assuming|claiming|ignoring|forgetting|overlooking)|{{you}}(?:''ve| have)? (?:assumed?|dropped an?|(?:forgot|missed) (?:the|a) (?:case|factor|term)|counted|(?:only )?(?:proved|shown|showed)|(?:never|not) (?:show|prove|use[d])\w*|can(?:''?t| ?not) (?:just )?(?:assume|say|know|conclude|divide|set)))\b'
  names_a_claim:
    weight: 0.4
    match: '\b(?:the|this|that) (?:\w+ )?{{claim}}\b'
  fault_word:
    weight: 0.2
    match: '\b(?:{{be}}|seems?|looks?|sounds?) {{very}}(?:an? )?(?:{{untrue}}|not (?:\w+ )?(?:right|valid)|meaningless|irrelevant|unrelated|outdated|out of date|stretch|red herring|misunderstanding)\b'
  look_again:
    weight: 0.6
    match: '\b(?:(?:check|look|think|read|count)(?: it| that| this)? again|re-?check|double.?check|reconsider|recalculate|recount)\b'

  # Signs of something else.
  opens_with_order:
    weight: -0.9
    match: '{{opening}}(?:now,? )?(?:{{command}}|first|before|only|maybe|can i)\b'
  gives_an_order:
    weight: -0.5
    match: '\A{{rest}}(?:[,;]| so| but) {{command}}\b'
  then_asks_for_more:
    weight: -0.2
    match: '[.!?\n]\s*(?:please|can (?:we|you)|let''?s|what(?:''?s| is| do| would| happens)|how (?:do|can|should)|is there|any (?:more )?ideas)\b'
  opens_with_question:
    weight: -0.5
    match: '{{opening}}(?:what(?:''?s| is| are| about| if| do| does| happens| should)|how (?:do|can|would|should|about) (?:i|we)|how (?:about|to)|does|if|assume|suppose|which|when|is there|are there|why (?:not|don''?t|(?:is|does)n''?t))\b'
  says_how_it_should_be:
    weight: -0.5
    match: '\A{{rest}}\b(?:\w+ (?:should(?:n''?t)?|must|needs|supposed to)|(?:i|we)(?: \S+)? (?:want|need|prefer)|i(?:''?d| would) (?:like|rather|prefer)|instead|for now|yet(?:{{end}}| so))'
  own_wishes:
    weight: -1
    match:
      - '\bi (?:meant?|asked|told you|said|wanted|never (?:asked|said)|didn''?t (?:mean|ask|say))\b'
      - '\b(?:we (?:agreed|decided|were going)|thought we (?:wanted|said)|my instructions?|i was talking about)\b'
      - '(?:n''?t|\bnot)(?: quite| exactly)? what (?:i|we)\b'
      - '{{opening}}i (?:just |do{{not}} )?(?:want|need|like)\b'
  failure_report:
    weight: -0.7
    match:
      - '\bstill (?:fail|broken|crash|get|see|show|happen|the same|not?\b|does|is ?n|has|hav|there|look|say)'
      - '(?:\b(?:is|are|does|do|did|was|it''?s|still){{not}}|\Anot) (?:\w+ly |seem to |being |getting )?(?:work|load|show|compil|render|fix|display|appear|start|open|build|respond|updat|scroll|click|visible|do(?:ing)? anything|help|chang|pass|connect|sav|fit|align|cent|solv|resolv)'
      - '\b(?:(?:same|this|following|an|new) (?:error|issue|problem|bug)|is still|it fails|nothing happen\w+|no (?:change|difference|output|results|luck))\b'
      - '{{opening}}(?:now (?:{{pronoun}}|its|the|i)|it (?:says|shows|didn''?t))\b'
  describes_a_run:
    weight: -0.2
    match: '\b(?:(?:when|after|if) i|i (?:tried|get an?)|button|page|screen|click\w*|colou?rs?|broken?|crash\w*|failing|(?:is|are) \w+ing)\b'
  suggestion:
    weight: -0.9
    match:
      - '\b(?:would|is)n''?t {{rest}}\b(?:better|easier|simpler|cleaner|nicer|safer|time to|make (?:more )?sense)\b'
      - '\bdo{{not}} think (?:(?:we|you|i)(?:''ll)? (?:\w+ )?(?:need|should|want|have to|like)|{{rest}}\b(?:should|needed|necessary|good idea|worth)\b)'
      - '\b(?:really|actually) (?:need|want|possible)\b'
  taste:
    weight: -0.9
    match: '{{opening}}(?:that|it|this|there)(?:''?s| is| looks| was)(?:n''?t| not?)? {{very}}(?:too|a lot|eas\w+|better|getting|way|worse|ugly|horrible|terrible|bad|overkill|needed|necessary|good|great|fine|ok|okay|all|important|urgent|enough|need|rush|a (?:problem|priority|big deal))\b'
  agreement:
    weight: -0.6
    match:
      - '\A\W*(?:\w+\W+)?(?:thanks|thank you|great|perfect|good|nice|cool|yep|my bad|sorry|never ?mind|interesting|got it|{{you_are}} right)\b'
      - '\A\W*(?:ah|oh|yes|yeah|i see)\b'
      - '\b(?:i was (?:wrong|mistaken)|does{{not}} matter|no need|i didn''?t (?:know|reali[sz]e))\b'
  supposition:
    weight: -0.1
    match: '\b(?:if|when|whether|unless|in case|suppose|ensure|make sure|check|so that|which|why) (?:{{word}} ){0,4}\S*(?:n''?t|not|{{untrue}})\b'
  mentions_being_wrong:
    weight: -1
    match: '\b(?:if|when|whether|unless|in case) (?:{{you_are}}|{{that_is}}|(?:{{word}} ){1,3}(?:is|are)) (?:{{untrue}}|not {{right}})\b|\b(?:which|example where|(?:explain|tell\w*|and) why) (?:{{word}} ){1,4}(?:is|are) {{untrue}}'
  document:
    weight: -0.9
    match: '(?m)^__+ _[_ ]*\n\n(?:.*\n)*(?:[-*]|\d\.) |^(?:high|medium|low) severity|\A{{rest}}\b(?:feedback|review(?:er)?|comments?|this)(?: from [\w ]+)?:\s+\w'
  # The more sentences, the more light signs turn up by chance.
  several_sentences:
    weight: -0.2
    match: '(?s)(?:[a-z][.!?]\s.*){4}'
  long_text:
    weight: -0.7
    match: '(?s)(?:[a-z][.!?]\s.*){12}'
