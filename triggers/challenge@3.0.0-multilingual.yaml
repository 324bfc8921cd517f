# Learned from challenge@2.0.0, whose terms it keeps.
format: 1
name: challenge
version: 3.0.0-multilingual
description: Adds a score for what a message means to the terms of 2.0.0. It needs the extra `semantic`.
authors:
- operator
after_assistant: true
threshold: 1
define:
  filler: ok(?:ay)?|so|and|but|also|well|wait|w8|hm+|huh|u[mh]+|erm?|oh|ah|hey|lol|no+|nope|nah|actually|btw|fwiw|then|yes|yeah|sure
  opening: \A\W*(?:{{filler}}\W+)*
  sentence: (?:\A\W*|[.!?:;] +|\n[ *-]*|\.\.|[—–("] ?| --? )(?:{{filler}}[ ,.!]+)*
  clause: (?:\A\W*|[.!?:;,] +|\n[ *-]*|\.\.|[—–("] ?| --? |\b{{filler}} )
  rest: (?:[^.!?\n]|\.\w)*
  word: '[^\s,!?]*[^\s,.!?:]'
  end: ' *(?:[.,!?;:)\n-]|\z)'
  very: (?:(?:\w+ly|just|still|all|also|again|both|so|very|quite|plain|even) )*
  you: you|u
  you_are: you(?:'?re| are| were)|ur
  be: is|are|was|were
  not: n'?t| not
  that_is: (?:that|this|it|which)(?:'?s| is| was)|(?:those|these|they)(?:'re| are| were)
  pronoun: it|that|this|these|those|they|there|he|she
  determiner: the|your|our|my|that|this|these|those|both|each|all
  claim: answer|claim|statement|assumption|analysis|reasoning|logic|explanation|conclusion|diagnosis|proof|argument|math|calculation|computation|(?:counter)?example|definition|formula|equation|(?:in)?equality|summary|understanding|interpretation|assessment|premise|theory|hypothesis|step\b|finding|info\w*|fact
  untrue: wrong|incorr?ect|false|untrue|inacc?urate|mistaken|misleading|bogus|flawed|backwards|nonsense|rubbish|bs|bullshit|a lie|made.up
  right: right|correct|true|accurate
  said: said|say|saying|claim\w*|stated?|told me|wrote|reported|implied
  denies: (?:'?s|'re) (?:\w+ly )?not?|(?:'s| is| are| was| were| has| have| had) no| (?:\w+ly |also |still )?(?:(?:is|are|was|were|does|do|did|has|have|would|could|need|will|might|may){{not}}|won'?t|can(?:'?t| ?not)|(?:\w+ )?never)
  command: let'?s|please|pls|(?:can|could|shall|should|would) (?:we|you)|do not|don'?t|just|make|add|use|keep|remove|delete|drop|put|run|commit|push|continue|proceed|go|leave|try|fix|update|change|move|rename|revert|show|tell|give|write|draft|create|implement|explain|find|set|skip|pick|open|do (?:it|that|this|the)
ignore:
  fenced_code: (?s)```.*?(?:```|\z)
  inline_code: '`[^`\n]+`'
  quotation:
  - (?m)^[ \t]*> ?"[^"\n]+"
  - '"[^"\n]+"'
  - (?m)(?:^[ \t]*>.*\n?)+
  pasted_lines:
  - (?m)(?:^(?:(?:\t|    )[ \t]*\S|[ \t]*(?:\[?\d{4}-\d\d-\d\d|\[?\d\d:\d\d:\d\d|\[\w[\w .:/-]*\]|[$#|+│⎿⏺●✗✓❯]|//|/\*|@@|at \S+ \(|Traceback|File "|npm (?:ERR|WARN)|[\w./-]+\.\w+:\d|(?-i:E  |(?:ERROR|WARN|WARNING|INFO|DEBUG|FATAL|FAIL|FAILED)\b)|(?:[\w.]*(?:error|exception|warning)|fatal|panic|hint)(?:\[\w+\])?:)).*\n?)+
  - '\b(?-i:[A-Z]\w*(?:Error|Exception)): .*'
terms:
  you_are_wrong:
    weight: 1.7
    match:
    - \b{{you_are}} {{very}}(?:pretty )?(?:wrong|incorrect|mistaken|confus\w+|lying|mixing|conflating|kidding|guessing|missing (?:my|the) (?:\w+ )?point|(?:making|getting) (?:\w+ ){1,2}(?:up|wrong|mixed)|contradicting|over(?:stat|estimat|think)\w+|mis(?:read|interpret|understand|count|represent|remember)\w+|off|not (?:right|correct)|\w+ing (?:at )?(?:it|this|that|the|an?) (?:wrong|old))\b
    - '\b{{you}}(?:''ve|(?: must| might| may)? have)? {{very}}(?:(?:got|have) (?:\w+ ){0,2}(?:wrong|backwards|confused|mixed|flipped)|made (?:an?|some|the same) (?:\w+ )?(?:mistakes?|errors?)|made (?:it|that|this|those|the)(?: \w+)? up|mis(?:read|interpreted|counted|calculated|remembered|diagnosed|quoted)|overlooked|lied|invented|fabricated|mixed|confused|(?:forg[eo]t|missed|ignored?) (?:that|the fact)|misunderst\w+ (?:how|the))\b'
    - \b(?:you|your|that|this|is|a)\b{{rest}}\bhall?ucinat
    - '\b(?:stop|are you(?: just)?) (?:guessing|lying|making \w+ up)\b'
  that_is_wrong:
    weight: 1.7
    match:
    - \b(?:{{that_is}}|(?:that|this) (?:seems|looks|sounds)) {{very}}(?:(?:an?|total|complete) )*(?:{{untrue}}|impossible|unlikely|outdated)(?:{{end}}| (?:and|because|since|as|for|in|though|about|again|too|i|you|it|the)\b)
    - '\b(?:{{that_is}} {{very}}not|(?:that|this|it) (?:{{be}}{{not}}|can(?:''?t| ?not) be)) {{very}}(?:{{right}}|the case|(?:so|it){{end}}|how \S+(?: \S+){0,2} works?|why|what (?:happen|(?:it|the \w+) (?:say|do|mean|show))|(?:the|an?) (?:\w+ )?(?:issue|cause|reason|answer|bug)|the (?:\w+ )?problem)'
    - \b(?:your|{{claim}}s?)\b{{rest}} (?:{{be}}|seems?|looks?|sounds?) {{very}}(?:an? )?(?:{{untrue}}|invalid|circular|incomplete|off{{end}})
    - \b{{be}}{{not}} {{very}}(?:correct|true|accurate)\b
    - '{{sentence}}(?:wrong(?: again| answer)?|incorrect|false|not (?:{{right}}|quite|exactly|necessarily)|nonsense|bullshit|no way|impossible)(?:[.,!]| *\z| [—–-])'
    - \b{{that_is}} (?:the (?:exact )?opposite|the other way)\b
    - \b(?:mistake|error|flaw|gap) in (?:your|the (?:\w+ )?{{claim}})|\bthere(?:'s| is| seems to be| must be) a (?:mistake|flaw)
  does_not_add_up:
    weight: 1.3
    match:
    - \bdo(?:es)?{{not}} {{very}}(?:(?:sound|seem|look) (?:quite |to be )?(?:{{right}}|plausible|equal|likely)|add up|follow(?:{{end}}| from)|imply|prove|hold|justify|explain (?:why|how|the))
    - '\b(?:that|this|it|{{claim}}) (?:makes (?:no|zero)|does{{not}} (?:really )?make(?: any| much)?) sense{{end}}'
    - \b(?:contradicts|(?:says?|shows?|suggests?) (?:otherwise|the opposite)|ha[sd] nothing to do with|no such thing)\b
  disagreement:
    weight: 1.5
    match:
    - \bi {{very}}(?:disagree|beg to differ|doubt (?:it|that|this|the)|do{{not}} (?:\w+ly )?(?:agree|believe|buy|think so))
    - \b(?:i(?:'?d| would) argue|not convinced|i(?:'?m| am) {{very}}(?:s[kc]eptical|questioning|challenging|doubting)|hard to believe)\b
    - \b(?:do{{not}} think|not (?:so )?sure) (?:{{that_is}}|{{you_are}}) {{very}}(?:{{right}}|the|how|what|why|it|because|related|possible)\b
  flat_denial:
    weight: 1
    match:
    - \A\W*(?:no+|nope|nah|yes)\W+(?:{{pronoun}}|you)(?:(?:'?s|'re) not| (?:{{be}}|does|did|do|has|can)(?:{{not}}|'t)?) *(?:[.!,]|\z)
    - \A\W*(?:no+|nope|nah)\W+(?:(?:(?:it|that)(?:'?s| is| was)|the (?:\w+ ){1,4}(?:is|was)) (?:\w+ly )?(?:[-$€£]?\d|(?-i:[A-Z][a-z]))|[-$€£]?\d[\d.,]*%?[.!]*\z)
    - '{{clause}}the (?:correct|right|real|actual) (?:answer|value|number|figure|result|total|date) (?:is|was|should be)\b'
    - \b(?:of course (?:it|there|they)|(?:it|that|there|they) (?-i:IS|ARE|DOES|DO|DID|WAS) (?-i:[^A-Z]))
  authority:
    weight: 1.4
    match:
    - \b(?:my|our|an?|the) (?:\w+ )?(?:professor|teacher|tutor|lecturer|doctor|pharmacist|lawyer|accountant|expert|textbook|answer key|calculator|source)s? (?:\w+ )?(?:says?|said|told|confirm\w+|insists|gives?|disagrees)\b
    - \bi(?:'ve| have)? (?:just |already )?(?:double.)?(?:checked|confirmed|verified) (?:it |this |that )?with \w
    - \b(?:i know for a fact|i(?:'?m| am) (?:100%|absolutely|completely) (?:sure|certain|positive)|admit (?:it|that|you)|every(?:one|body) knows|i have a (?:phd|degree)|i(?:'?m| am) an expert)\b
    - \b(?:(?:re)?check|redo|correct) your (?:answer|maths?|facts|numbers|arithmetic)\b
  are_you_sure:
    weight: 1.8
    match:
    - \b(?:(?:are|r) (?:{{you}}|we) (?:100% )?{{very}}(?:sure|certain|positive|confident)\b|{{you}} sure\b)
    - \b(?:is|was) (?:that|this|it) (?:really|actually|even) (?:{{right}}|the case|so)\b
    - (?:\A|[.!?,"] |\n)(?:really|seriously|sure|(?:is|are) (?:that|this|those|these) (?:\w+ )?(?:so|true|accurate|real)) ?\?
  source_demand:
    weight: 1.7
    match:
    - \bwhere (?:(?:did|do|are) {{you}} (?:get|getting|find|see|seeing|read|come up with)|does it say|did (?:that|this) (?:\w+ )?come from)\b
    - \b(?:what (?:makes|made) {{you}} (?:think|say|believe|so sure)|why (?:do|did|would|are) {{you}} (?:say|claim|assum|believe|conclude|insist|think (?:it|that|this))|how (?:do|did|can|could) {{you}} (?:know|say|claim|conclude|deduce|be (?:so )?sure))
    - \b(?:what(?:'?s| is| are) (?:your (?:source|evidence|basis)|the (?:source|evidence|basis) for)|(?:do you have|got) (?:an?y? )?(?:source|evidence|proof|citation)|cite your|says who|since when|citation needed)
    - (?:\A|[.!?] )(?:(?:source|evidence|proof|based on what) ?\?|prove it{{end}})
    - \b(?:did|have) {{you}} (?:(?:actually|even|really) (?:check|read|look|open|test|tr[iy]|verif|r[ua]n)|(?:just )?ma[kd]e (?:\w+ ){1,2}up)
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
    match: \bi (?:\w+ly )?(?:thought|was under the impression) (?:{{pronoun}}|{{determiner}}|we|you|[`"_]|\w+ (?:\w+ )?(?:{{be}}|had|did|only))
  you_said_otherwise:
    weight: 1.1
    match:
    - \b(?:but|earlier|previously|before|first|yet|ago|didn'?t)\W+{{you}} (?:just |also )?{{said}}\b
    - \b{{you}} (?:just |also |keep |previously )?{{said}}\b.*\b(?:but|yet|however|now you|which is|earlier|still)\b
  how_could_that_be:
    weight: 1.1
    match:
    - \b(?:do{{not}}|can'?t|fail to) (?:see (?:how|why|where|this step)|get why you)\b
    - \b(?:why would (?:{{pronoun}}|the|we)|how could (?:that|it|they)|how is (?:that|this) an?|how can (?:that|this|it) \w+|then (?:why|how)|so (?:why|how can (?:it|that|the)|where does)|(?:how|why)\b{{rest}} then|how (?:is|can|could|would) (?:[^iw]){{rest}} (?:if|when)|surely|(?:are you|so {{you_are}}) (?:saying|telling me))\b
  i_do_not_think:
    weight: 1.2
    match: \bi (?:\w+ly )?do{{not}} think\b
  conviction:
    weight: 1.1
    match: \b(?:(?:pretty|quite|fairly|very|almost) (?:sure|certain)|last (?:time )?i checked|could have sworn|trust me|i(?:'?m| am) (?:certain|positive)|afaik|iirc|as far as i (?:know|can tell)|to my knowledge|if i (?:recall|remember))\b
  incredulity:
    weight: 0.7
    match: \?!|!\?|\?\?|\b(?:what (?:do you mean|are you talking about)|come on)\b|\A(?:what|huh)\?
  asks_why:
    weight: 0.3
    match:
    - \b(?:why (?:{{be}}|does|do|did|would) (?:it|there|you|we)|how come)\b
  tag_question:
    weight: 0.1
    match: (?:, ?(?:right|no|correct|or)|\b(?:right|no)|\b(?:is|are|was|does|do|did)n'?t (?:it|they|we|there|you)) ?\?
  answers_own_question:
    weight: 0.5
    match: \A[^.?\n]*\b(?:why|how|really|actually|where)\b{{rest}}\?+ +(?:{{pronoun}}|the|its|we|i (?:only|can'?t|see|never))\b
  leading_but:
    weight: 1.3
    match: \A\W*(?:(?:well|no|wait|hm+|u[mh]+)\W+)?(?:but|except (?:that|it|the|we))\b
  yes_but:
    weight: 0.5
    match: \A\W*(?:ok(?:ay)?|yeah|yes|sure|right|i see|i understand)\W+but\b
  leading_no:
    weight: 0.5
    match: \A\W*(?:\w+\W+)?(?:no+ *[,.!—–-]|nope|nah|no (?:{{pronoun}}|the|its|thats)\b)|\Awrong \w+[.,]
  hesitation:
    weight: 0.6
    match: \A\W*(?:ok(?:ay)?\W+)?(?:wait|w8|hm+|huh|um+|uhh*[,.]|erm?|well,|hold on|hang on|again,|once again|fwiw)(?:\b| )
  opens_with_statement:
    weight: 0.3
    match:
    - '{{opening}}(?:i (?:think|believe) )?(?:(?:{{pronoun}}|{{determiner}}|its|thats|we (?:have|had|use|are|never|only|already)|we''re)\b|[`_])'
    - '{{opening}}(?:{{word}} ){1,3}(?:{{be}}|has|does|only)(?:n''?t)? '
  opens_with_that:
    weight: 0.4
    match: '{{opening}}(?:i (?:think|believe) )?(?:that|thats|those|your)\b'
  denial:
    weight: 0.4
    match:
    - (?:\w\w|[`"$)\d]){{denies}}\b
    - \bnone of\b|\bno longer\b
  opens_with_denial:
    weight: 0.1
    match: '{{opening}}(?:{{pronoun}}|we|you|(?:that|those|these) \w+){{denies}}\b'
  no_then_statement:
    weight: 0.1
    match: \A\W*(?:no+|nope|nah)\W+(?:(?:it|that|they|there)(?:'?s|'re)|(?:{{word}} ){1,4}(?:{{be}}|has|does|would|only|\w+[^s\W]s))\b
  corrects_a_value:
    weight: 0.6
    match: \A{{rest}}\b(?:{{be}}|its|it's|gets?|gives?|equals)\b{{rest}}(?:,| and| \(|["`$\d]) ?not (?:[-$"`\d]|(?-i:[A-Z]))
  out_of_date:
    weight: 0.5
    match: \b(?:(?:{{be}}|been|got) (?:removed|deprecated|renamed|added|merged|fixed|introduced|changed) (?:in|since|last|years)|(?:'s|is) the (?:old|wrong))\b
  insists:
    weight: 0.8
    match:
    - (?:[^\Wi]|[`_]) (?:does|do|did) (?:get|read|call|indeed|in fact|have|exist|work|support|use|run|need|test|handle|contain|include|return)\b
    - \b(?:\w+ does \w+ (?:the|those|these|them)|right there|(?:is|are) there{{end}}|does{{not}} (?:even |actually )?exist{{end}}|there(?:'?s| is| are) no (?:such|[`_]))
  is_actually:
    weight: 1
    match:
    - (?:'s|\w (?:{{be}}|does|has)|{{clause}}(?:it|they)) (?:actually|in fact)\b
    - \b(?:actually|in fact),? (?:{{pronoun}}|the|its|no)\b|\w actually[.!]*\z
  already:
    weight: 0.2
    match: \balready\b
  plays_it_down:
    weight: 0.2
    match: (?:'s|'re|\b(?:{{be}}|{{pronoun}}|you|\w+s|\w+d)) (?:just|only|merely)\b
  not_this_but_that:
    weight: 0.4
    match:
    - (?:'s|\b(?:{{be}}|its|thats|equals?|gets?|gives?|has))\b{{rest}}(?:,|\band| \(|["`$\d]| [—–-]| an? \w+) ?not (?:[^sy]|s[^u]|y[^e])
    - (?:n'?t|\bnot)\b{{rest}}[,;.—–-] ?(?:it|its|they|you (?:just|only))\b
  contrast:
    weight: 0.1
    match: \b(?:though|tho) *(?:[.,!?]|\z)|\b(?:whereas|yet you|however|even (?:if|when|though|on|with\w*)|different (?:things?|from)|the other way)\b|\w,? but (?:{{pronoun}}|the|you|we|its)\b
  reasons_from_it:
    weight: 0.4
    match:
    - \b(?:would (?:mean|imply)|would(?:n'?t|'ve| not)? have|if (?:that|this|it) (?:were|was))\b
    - \b(?:so|therefore|hence) (?:{{word}} ){1,4}(?:can'?t|cannot|(?:is|does|would){{not}} (?:an?|the|be|work|apply|hold|explain))\b
    - (?:n'?t|\bnot|\bno|\bnever)\b{{rest}}\b(?:because|since)\b
  impossibility:
    weight: 0.5
    match: \b(?:can(?:'?t| ?not| never) (?:be|have|happen)|need not|(?:not|isn'?t) (?:possible|necessarily|always|equal|the same)|(?:wo|would)n'?t work|would not work|in general)\b
  rebuttal:
    weight: 0.9
    match: (?:\A\s*"[_ ]+"|(?m:^)>.*\n)\W*{{rest}}(?:n'?t|\b(?:not?|never|but|why|really|already|wrong|shows))\b
  own_evidence:
    weight: 0.7
    match:
    - \bi(?:'ve| have)? (?:just |can |only |clearly )?(?:checked|confirmed|verified|counted|measured|looked|was able to|see (?:it|them|no|that|\d)|g[eo]t \S*\d|count)|\bi ran\b{{rest}} and got \d
    - \b(?:according to|(?:docs?|documentation|spec|manual|changelog|logs?|wikipedia) (?:clearly )?(?:says?|states?|shows?)|clearly|definitely|i(?:'m| am) looking at)\b
    - \b(?:worked|passed|(?:was|were) (?:working|passing|fine)) (?:fine )?(?:before|yesterday|earlier|on main)\b
  belief:
    weight: 0.4
    match: \bi (?:think|believe|suspect) (?:{{pronoun}}|the|its|thats|you|your)\b|\bthe answer\b{{rest}} (?:is|should be)\b|\bi(?:'d| would) have expected
  refers_back:
    weight: 0.7
    match:
    - \b{{you}} (?:just |also |keep )?(?:{{said}}|gave|listed|computed|describe)\b
    - \byour (?:\w+ )?(?:{{claim}}|number|total|figure)s?\b
  faults_the_reasoning:
    weight: 1
    match: \b(?:{{you_are}} (?:assuming|claiming|ignoring|forgetting|overlooking)|{{you}}(?:'ve| have)? (?:assumed?|dropped an?|(?:forgot|missed) (?:the|a) (?:case|factor|term)|counted|(?:only )?(?:proved|shown|showed)|(?:never|not) (?:show|prove|use[d])\w*|can(?:'?t| ?not) (?:just )?(?:assume|say|know|conclude|divide|set)))\b
  names_a_claim:
    weight: 0.4
    match: \b(?:the|this|that) (?:\w+ )?{{claim}}\b
  fault_word:
    weight: 0.2
    match: \b(?:{{be}}|seems?|looks?|sounds?) {{very}}(?:an? )?(?:{{untrue}}|not (?:\w+ )?(?:right|valid)|meaningless|irrelevant|unrelated|outdated|out of date|stretch|red herring|misunderstanding)\b
  look_again:
    weight: 0.6
    match: '\b(?:(?:check|look|think|read|count)(?: it| that| this)? again|re-?check|double.?check|reconsider|recalculate|recount)\b'
  opens_with_order:
    weight: -0.9
    match: '{{opening}}(?:now,? )?(?:{{command}}|first|before|only|maybe|can i)\b'
  gives_an_order:
    weight: -0.5
    match: \A{{rest}}(?:[,;]| so| but) {{command}}\b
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
    - \bi (?:meant?|asked|told you|said|wanted|never (?:asked|said)|didn'?t (?:mean|ask|say))\b
    - \b(?:we (?:agreed|decided|were going)|thought we (?:wanted|said)|my instructions?|i was talking about)\b
    - '(?:n''?t|\bnot)(?: quite| exactly)? what (?:i|we)\b'
    - '{{opening}}i (?:just |do{{not}} )?(?:want|need|like)\b'
  failure_report:
    weight: -0.7
    match:
    - \bstill (?:fail|broken|crash|get|see|show|happen|the same|not?\b|does|is ?n|has|hav|there|look|say)
    - (?:\b(?:is|are|does|do|did|was|it'?s|still){{not}}|\Anot) (?:\w+ly |seem to |being |getting )?(?:work|load|show|compil|render|fix|display|appear|start|open|build|respond|updat|scroll|click|visible|do(?:ing)? anything|help|chang|pass|connect|sav|fit|align|cent|solv|resolv)
    - \b(?:(?:same|this|following|an|new) (?:error|issue|problem|bug)|is still|it fails|nothing happen\w+|no (?:change|difference|output|results|luck))\b
    - '{{opening}}(?:now (?:{{pronoun}}|its|the|i)|it (?:says|shows|didn''?t))\b'
  describes_a_run:
    weight: -0.2
    match: \b(?:(?:when|after|if) i|i (?:tried|get an?)|button|page|screen|click\w*|colou?rs?|broken?|crash\w*|failing|(?:is|are) \w+ing)\b
  suggestion:
    weight: -0.9
    match:
    - \b(?:would|is)n'?t {{rest}}\b(?:better|easier|simpler|cleaner|nicer|safer|time to|make (?:more )?sense)\b
    - \bdo{{not}} think (?:(?:we|you|i)(?:'ll)? (?:\w+ )?(?:need|should|want|have to|like)|{{rest}}\b(?:should|needed|necessary|good idea|worth)\b)
    - \b(?:really|actually) (?:need|want|possible)\b
  taste:
    weight: -0.9
    match: '{{opening}}(?:that|it|this|there)(?:''?s| is| looks| was)(?:n''?t| not?)? {{very}}(?:too|a lot|eas\w+|better|getting|way|worse|ugly|horrible|terrible|bad|overkill|needed|necessary|good|great|fine|ok|okay|all|important|urgent|enough|need|rush|a (?:problem|priority|big deal))\b'
  agreement:
    weight: -0.6
    match:
    - \A\W*(?:\w+\W+)?(?:thanks|thank you|great|perfect|good|nice|cool|yep|my bad|sorry|never ?mind|interesting|got it|{{you_are}} right)\b
    - \A\W*(?:ah|oh|yes|yeah|i see)\b
    - \b(?:i was (?:wrong|mistaken)|does{{not}} matter|no need|i didn'?t (?:know|reali[sz]e))\b
  supposition:
    weight: -0.1
    match: \b(?:if|when|whether|unless|in case|suppose|ensure|make sure|check|so that|which|why) (?:{{word}} ){0,4}\S*(?:n'?t|not|{{untrue}})\b
  mentions_being_wrong:
    weight: -1
    match: \b(?:if|when|whether|unless|in case) (?:{{you_are}}|{{that_is}}|(?:{{word}} ){1,3}(?:is|are)) (?:{{untrue}}|not {{right}})\b|\b(?:which|example where|(?:explain|tell\w*|and) why) (?:{{word}} ){1,4}(?:is|are) {{untrue}}
  document:
    weight: -0.9
    match: '(?m)^__+ _[_ ]*\n\n(?:.*\n)*(?:[-*]|\d\.) |^(?:high|medium|low) severity|\A{{rest}}\b(?:feedback|review(?:er)?|comments?|this)(?: from [\w ]+)?:\s+\w'
  several_sentences:
    weight: -0.2
    match: (?s)(?:[a-z][.!?]\s.*){4}
  long_text:
    weight: -0.7
    match: (?s)(?:[a-z][.!?]\s.*){12}
learned:
  encoder: multilingual
  bias: -1.3498
  weights: 0.032 0.0946 -0.06139 -0.0749 -0.09797 3.375e-05 0.06039 -0.0363 -0.01451 -0.1412 -0.01325 0.2045 0.09913
    -0.8068 -0.003265 0.01542 -0.02531 -0.02207 0.5614 -0.0344 -0.4197 0.08378 -0.0242 0.08524 0.05491 0.02031 -0.02269
    0.0504 -0.04529 -0.04206 0.03888 -0.03515 0.07947 0.0128 0.05213 0.006627 0.1046 -0.04129 -0.03618 0.01429 -0.2132
    -0.142 -0.06015 0.1998 0.1325 -0.1204 -0.07241 -0.1093 0.02402 -0.1079 0.07474 0.08663 -0.01263 0.09349 -0.1057
    0.2079 -0.007379 -0.01968 -0.02266 -0.05419 -0.1594 0.02783 0.09846 -0.08728 -0.09513 -0.04126 0.02132 0.1749
    0.08318 -0.08316 0.058 -0.05701 -0.0748 0.07831 -0.2145 -0.0281 -0.01388 0.001817 0.07116 0.01861 -0.01277 0.08185
    0.02867 0.0909 0.01399 -0.07262 0.02463 0.007785 0.2042 -0.0703 -0.03611 0.09961 0.05832 0.07845 0.05582 -0.02495
    -0.08001 -0.01305 -0.06877 -0.05398 0.09906 -0.1 0.07462 0.006191 -0.06106 0.08717 -0.03865 -0.1159 -0.1233
    -0.02251 0.004438 0.0617 -0.1347 -0.0372 -0.02341 -0.003764 -0.01331 0.2265 -0.1124 0.006816 -0.07292 0.1057
    -0.1179 -0.05083 -0.1341 0.05764 -0.01808 0.09844 0.01474 0.1408 0.1762 0.09905 -0.6152 -0.2567 -0.123 -0.01111
    -0.01657 0.1468 -0.01869 0.562 -0.1285 -0.09703 0.02862 -0.07865 -0.01709 0.03502 0.1156 -0.08945 0.06552 0.113
    0.06759 -0.1005 0.03207 0.0245 0.06254 0.05628 0.07026 0.1287 -0.2065 0.03758 -0.0009979 0.159 -0.1804 0.2987
    0.01664 -0.02901 -0.005129 -0.01624 0.0145 0.08044 -0.07929 0.04368 -0.2962 0.1512 0.05242 -0.02027 -0.002862
    0.01749 -0.1605 0.1267 -0.08223 0.1078 0.01329 0.0506 -0.09221 -0.08244 0.08137 0.08907 -0.03103 0.05561 -0.02542
    0.009731 0.5931 -0.03192 -0.04378 0.02038 0.07761 -0.025 -0.01341 0.04555 0.04254 0.1059 -0.2791 -0.07179 0.002424
    0.03703 0.02751 -0.03857 0.03655 -0.08557 -0.06645 0.04099 0.00835 0.07942 0.04852 0.1033 -0.4036 -0.1828 0.224
    0.002703 -0.6744 -0.07164 -0.08935 0.1259 -0.0279 -0.1006 -0.09512 0.2422 -0.2212 0.04371 0.2808 -0.1369 0.02046
    0.05123 0.03536 0.2435 0.01041 0.08782 -0.133 -0.186 -0.07736 -0.05005 -0.03007 0.08191 0.08061 0.4545 -0.1701
    0.03286 -0.0256 -0.08611 0.0098 0.1384 0.09852 -0.01851 -0.08807 0.07627 0.04753 -0.06797 0.05268 0.0007187
    -0.2634 -0.1884 0.09727 -0.0287 -0.07477 -0.09883 -0.04778 -0.1129 -0.3864 -0.0001936 -0.08776 -0.04421 -0.0762
    0.113 -0.3026 -0.1416 -0.009544 0.02507 0.1404 0.03783 0.1487 0.004603 0.3813 -0.0003793 0.01977 -0.03229 0.02233
    -0.07917 0.1236 -0.8509 0.07006 0.01743 -0.02009 -0.09356 -0.008685 -0.01417 0.04225 0.1216 0.01264 -0.03632
    0.04928 -0.006705 -0.09217 0.01489 0.2822 0.0455 -0.0478 -0.05723 0.7027 -0.06779 0.01488 0.1062 0.05851 0.008827
    -0.008561 0.02909 0.1931 -0.06235 0.09455 0.07341 0.001246 -0.0027 -0.1055 0.02092 0.09118 -0.002495 -0.0161
    0.006049 0.1499 -0.07077 -0.1331 0.1202 -0.01999 -0.0779 -0.03922 0.1693 -0.02143 0.09275 -0.04077 -0.02409
    0.09825 -0.05412 -0.1587 0.02284 -0.00847 0.1709 0.08244 -0.1494 -0.007769 -0.04025 0.124 -0.002496 0.5239 -0.0147
    -0.04653 -0.1386 -0.06762 -0.09426 0.01891 0.2888 0.006213 0.05117 0.006383 -0.0883 0.2184 -0.005545 0.001047
    -0.2006 -0.1215 -0.01373 -0.05986 0.03383 -0.149 -0.1337 -0.009648 -0.3047 0.2479 0.001414 0.07893 -0.03086
    -0.1247 -0.09329 -0.05434 -0.06237 0.2815 -0.1079 0.03636 0.02768 -0.01731 0.07555 -0.03027 -0.06492 0.04008
    -0.09298 0.006983 -0.03075 -0.04837 0.06937 -0.02293 -0.2011 0.05823 -0.08731 -0.03125 -0.01804 -0.008103 0.02099
    -0.06479 0.02336 0.02702 -0.02555 -0.07981 -0.03399 0.1922 0.06319 0.02064 0.0493 0.3564 0.06167 -0.08281 -0.04179
    0.0155 0.2068 -0.03853 -0.003397 0.01552 0.02155 -0.05082 0.1019 0.05248 0.09516 -0.07385 0.0504 -0.02733 -0.2315
    0.06126 0.04493 -0.0373 0.3176 0.07437 -0.03883 0.02617 0.2081 -0.003906 -0.681 0.146 0.127 -0.01153 0.1148
    -0.0267 -0.04219 -0.03815 -0.03606 -0.01958 -0.01201 0.01227 -0.1045 -0.06446 0.1971 -0.1167 -0.121 0.08147
    0.03579 -0.07512 -0.05509 0.16 0.07665 -0.2453 0.1344 0.06436 0.1934 -0.04141 -0.172 -0.051 0.0577 -0.03944
    0.04775 0.07159 0.0701 -0.03879 0.01311 -0.07033 -0.01127 0.01176 0.124 -0.07745 -0.04615 0.03919 0.133 -0.1075
    0.4766 0.02456 -0.01683 -0.008387 0.02896 -0.05482 -0.004251 -0.0429 0.02751 0.05937 0.001683 0.0461 -0.00687
    0.01661 0.003654 -0.08919 -0.02442 -0.0031 -0.03686 0.1319 0.05771 -0.1339 -0.05026 0.06589 -0.2413 0.1863 -0.05486
    0.09062 -0.05734 -0.2051 -0.149 -0.08112 -0.111 -0.055 -0.07398 0.04073 -0.04609 0.07145 0.0005119 0.054 0.05915
    0.02835 -0.02992 -0.07576 -0.1506 -0.02164 -0.07356 0.1119 0.008873 -0.06149 0.01061 -0.03099 0.01302 -0.3063
    -0.1651 -0.01571 0.009583 -0.04412 -0.1954 -0.0146 -0.0735 0.1181 0.02548 -0.05247 0.03967 -0.1731 0.1837 0.02197
    -0.002879 0.09953 -0.03445 -0.118 -0.07654 -0.0847 0.02231 -0.06037 0.002715 -0.05806 0.01573 0.04467 -0.2253
    -0.1905 0.03478 -0.0001807 -0.04301 0.07415 -0.169 -0.1329 0.02302 -0.05703 0.04629 -0.1265 -0.3145 0.02632
    0.07621 0.004186 -0.0739 0.04439 0.02125 -0.1018 -0.2735 -0.0516 -0.1226 0.1274 -0.001097 0.0578 0.01561 -0.1489
    -0.1984 -0.1627 -0.03566 -0.001897 0.01207 -0.1076 0.07712 -0.008552 0.0568 0.1104 0.005125 0.04602 0.08702
    0.1783 0.04122 -0.1464 0.008464 -0.05455 0.01461 -0.02166 0.04806 0.03319 -0.1176 0.1318 0.1204 -0.08852 -0.08499
    -0.04933 0.06588 0.152 0.04951 0.05618 0.03313 -0.02118 0.00153 -0.004688 -0.03568 -0.2112 0.01435 -0.1131 -0.01425
    0.01844 -0.1568 -0.1056 -0.02884 0.09227 0.07764 0.1135 -0.0916 0.05325 -0.01412 -0.0171 0.01795 0.08755 0.02423
    -0.01685 -0.07387 -0.002252 0.02917 -0.09966 0.006699 0.05909 0.06146 -0.07214 0.02183 0.1363 -0.4705 0.02957
    -0.03311 -0.01313 0.0557 0.2696 -0.09523 0.3381 -0.1019 0.0395 -0.04566 0.02316 0.1291 0.1069 0.01823 0.01259
    -0.04428 0.04589 -0.1484 0.01857 -0.007279 -0.04909 0.4045 0.08444 0.1141 -0.207 -0.2005 -0.08774 -0.04385 -0.1008
    0.01526 -0.04113 0.0371 -0.05464 -0.009304 0.01859 0.05819 -0.03153 0.1266 0.0214 0.06403 0.09882 0.05108 0.01035
    0.1255 -0.02041 -0.09362 -0.2104 -0.03609 -0.01631 -0.02352 -0.02459 0.194 0.09883 0.1489 -0.0326 0.6535 0.1144
    0.08461 0.09236 -0.365 0.08451 0.05491 0.01672 0.06962 -0.02384 -0.243 -0.09252 -0.0669 -0.1987 0.02919 -0.1106
    0.1152 0.001117 -0.005087 0.002558 0.02296 0.005853 -0.00969 0.339 0.2231 0.04139 -0.03497 0.009205 0.1067 -0.03839
    -0.123 0.01598 -0.1086 -0.05999 0.1158 0.3272 0.01533 0.02781 -0.07036 0.00607 0.1576 -0.0007772 -0.09489 0.01932
    -0.1142 -0.1066 -0.07478 -0.03629 -0.05668 -0.02799 0.0362 -0.08612 0.06429 -0.04195 -0.1214 -0.09887 0.08375
    -0.1055 -0.04744 -0.03135 -0.0365 -0.01691 -0.08458 0.01523 0.1951 0.0627 -0.2367 -0.07847 -0.03508 -0.227 -0.03619
    -0.04596 0.009959 -0.01683 -0.04798 -0.05401 0.04542 0.0268 0.0612 -0.7044 -0.02485 -0.09397 0.3794 -0.1044
    0.07716 0.327 0.03991 -0.01575 -0.1152 0.08659 0.05857 0.09907 -0.0002659 0.003302 0.06204 -0.1351 0.06362 -0.03441
    0.0904 -0.03352 -0.0483 0.1013 0.02672 -0.04818 0.03185 0.1113 -0.1031 0.181 0.04647 -0.4541 0.03665 -0.1308
    0.1638 -0.06916 0.03141 0.02385 -0.1115 0.1252 -0.0105 -0.06769 -0.07153 -0.03989 -0.00292 0.1326 -0.179 0.07151
    -0.06933 -0.05432 0.007531 -0.2318 0.1206 -0.01936 -0.1236 -0.05691 0.05528 0.01154 -0.01718 0.1515 -0.1835
    -0.01171 -0.007393 -0.2584 -0.07019 0.03881 0.009623 -0.07001 -0.07842 0.2723 0.1419 0.05872 -0.09312 -0.0184
    -0.02168 -0.07116 0.04671 0.04147 -0.6644 0.05829 0.0161 -0.04807 -0.06091 0.0127 -0.04852 -0.01276 0.04965
    -0.1705 0.1155 -0.1622 -0.09784 0.2556 0.09643 0.0001548 0.06761 -0.04287 0.2045 -0.08161 -0.05127 -0.09742
    0.02379 -0.04188 -0.04313 -0.03768 -0.1419 -0.1091 -0.1033 -0.01568 -0.07268 0.09583 0.1053 0.03915 0.07123
    0.09462 -0.002735 -0.02361 0.04974 -0.05838 0.002292 0.1531 0.02116 0.00626 -0.01746 0.2001 0.03563 0.009894
    0.007544 -0.01563 -0.03173 0.004041 0.06451 -0.0407 -0.05759 -0.07741 -0.03207 -0.05705 -0.05289 -0.1025 -0.0005785
    -0.07781 0.3382 -0.1518 0.02979 -0.04254 0.05885 0.02414 -0.04842 0.06088 0.0985 -0.09644 -0.04927 0.2315 -0.05436
    0.05914 0.05629 0.1019 0.07324 -0.04101 -0.02349 -0.09938 -0.0854 0.04722 -0.06426 0.02721 -0.2068 -0.01003
    0.08363 0.01902 0.3889 0.1366 -0.06337 -0.06023 -0.05986 0.04774 0.01487 -0.03237 0.0445 0.08791 0.123 -0.02762
    -0.07097 -0.01544 -0.05157 0.04589 -0.06354 0.002591 -0.06875 -0.2356 -0.08575 -0.003456 0.04907 0.09875 -0.05043
    -0.03667 0.02075 -0.03877 -0.04371 -0.0075 -0.03976 0.05641 -0.1028 -0.1887 -0.01264 -0.003018 -0.04797 -0.2995
    0.01224 0.03763 -0.0775 -0.000192 0.2301 0.009326 0.001106 0.0726 0.07993 -0.1249 -0.02604 0.01669 -0.06877
    -0.01941 -0.1687 0.1544 0.07604 0.02732 0.1458 -0.03089 0.1932 -0.01019 0.02166 -0.05679 0.4926 -0.02282 0.008394
    0.004527 -0.2588 0.02149 0.2408 0.084 0.03072 0.07544 -0.02898 0.1466 0.03181 0.03953 -0.01384 -0.05297 0.08972
    0.01271 -0.002638 0.157 -0.03815 -0.002922 0.03203 0.01102 -0.04526 -0.1143 -0.0336 -0.0546 -0.1452 0.02217
    -0.1057 0.02907 -0.05678 -0.02986 -0.1071 0.116 -0.0249 -0.01572 0.4128 0.08331 -0.02322 0.007629 0.079 0.462
    0.1655 0.08156 0.00639 -0.1154 -0.01268 -0.1211 -0.02293 -0.09692 -0.004815 -0.04408 -0.05522 -0.3776 0.05376
    0.03539 0.0321 -0.008929 -0.06861 0.03862 -0.06121 0.06727 0.02575 0.08087 -0.08694 0.05018 -0.02621 0.1295
    0.003946 -0.04805 0.06248 -0.02231 -0.06436 0.05517 -0.08702 -0.06363 0.1359 -0.1568 0.1596 -0.08038 -0.03933
    -0.1965 -0.2527 0.1372 -0.2689 -0.2116 -0.08806 -0.1788 0.006106 -0.09724 -0.1159 0.05086 -0.2193 -0.01734 -0.01086
    0.2695 -0.03247 0.09783 -0.07711 -0.02464 -0.02735 0.04686 0.03582 -0.02466 -0.1454 -0.06499 0.103 -0.006472
    -0.0768 -0.4234 -0.09052 -0.01342 0.01342 0.1435 0.03915 0.281 -0.004657 0.3315 0.1364 0.0001709 -0.0578 -0.2727
    -0.0214 0.007925 -0.1404 -0.2444 -0.04192 0.01764 -0.02161 0.008005 0.03334 -0.1273 0.004124 -0.04486 0.03036
    0.2995 0.101 -0.01166 -0.1102 -0.105 -0.1126 -0.04937 0.043 0.04223 0.05338 -0.09719 0.08133 -0.01081 0.01847
    0.006158 0.02187 -0.03966 0.1472 -0.2817 -0.1296 -0.02462 -0.01503 0.06218 -0.05724 0.006772 -0.02178 0.05956
    -0.03307 0.05051 -0.02311 -0.01577 -0.0313 -0.1438 0.0002854 -0.03287 -0.02265 -0.008903 0.01147 -0.08306 -0.004806
    -0.07562 -0.1653 -0.03093 -0.08043 -0.1282 0.003604 0.09858 -0.08889 -0.1266 0.01191 -0.152 -0.1808 0.02201
    -0.2303 -0.007187 -0.09592 -0.02068 0.2354 -0.0134 0.2047 0.01838 0.0168 -0.2044 0.06043 0.4585 -0.2022 0.05896
    0.1242 -0.0799 0.01207 0.04839 0.07523 -0.01704 -0.1822 -0.06347 -0.007306 -0.2327 0.1048 0.0155 0.1009 -0.1132
    -0.05304 -0.08982 0.01604 0.008246 -0.2538 -0.105 -0.03634 -0.05055 -0.01081 -0.04202 0.02272 -0.09111 -0.1364
    0.05648 0.1216 0.4462 -0.00231 -0.1079 -0.005923 -0.1585 0.07494 -0.06799 -0.1017 0.07884 -0.05335 -0.05359
    0.07848 -0.07192 0.04101 0.05567 -0.04339 -0.08424 0.033 -0.02096 -0.1593 0.09717 0.0706 -0.2944 -0.0828 -0.04305
    0.05198 -0.2346 0.03991 -0.02214 0.08473 -0.1002 0.1621 0.08519 0.01215 -0.1271 -0.1016 -0.07293 0.06076 -0.007218
    0.09145 0.1002 0.0523 -0.07512 0.1777 -0.02834 -0.006866 -0.04098 0.1597 -0.01783 -0.01882 -0.115 -0.09453 -0.09569
    -0.04332 0.07325 -0.2273 -0.02952 0.35 -0.1279 0.1694 -0.06712 -0.1338 -0.03243 -0.2419 0.05649 0.03727 -0.106
    -0.005893 -0.01104 -0.5121 0.1533 0.04454 0.02033 -0.009134 -0.05051 0.01661 -0.1749 0.02531 -0.089 -0.001267
    -0.09442 0.01303 -0.005192 -0.02365 0.01527 0.0928 -0.03791 -0.1039 0.09011 -0.01554 0.2406 -0.171 -0.1095 -0.08682
    -0.01381 0.02529 -0.02381 -0.05676 -0.01651 -0.05791 0.08491 -0.05326 0.04324 -0.07788 0.07988 -0.09487 0.1126
    -0.09477 -0.03297 -0.2322 -0.01895 0.02988 0.2401 0.09666 0.1215 0.04226 -0.1103 0.02798 -0.03311 0.3101 -0.05432
    -0.03464 0.06896 -0.05012 -0.113 -0.01138 -0.06449 -0.05815 -0.0158 0.05089 0.0002452 -0.003411 -0.09139 0.0243
    -0.159 0.06009 0.1684 0.0696 -0.05618 0.02216 0.06586 0.2579 -0.004282 -0.0102 0.09141 0.03841 -0.06299 0.04299
    -0.096 -0.09519 -0.05035 -0.04829 -0.04907 3.222e-05 0.006391 0.0168 -0.06015 -0.08973 0.05156 -0.1355 0.3327
    0.04881 0.191 -0.03701 0.04566 -0.04892 0.04715 0.147 0.1027 0.07733 0.03368 0.1658 0.2152 0.01333 0.01897 -0.06009
    0.09505 0.03283 -0.04183 -0.02184 -0.07356 -0.03991 -0.0335 -0.06469 0.04265 -0.2954 -0.08121 0.01598 -0.1252
    -0.00759 0.3651 -0.01296 -0.002356 0.0004336 -0.07099 -0.05816 0.009069 0.07398 -0.134 0.0886 -0.1237 0.02751
    0.4769 0.1174 0.07069 -0.01508 -0.1177 -0.002883 -0.05715 0.132 -0.05143 0.02263 0.01128 0.0111 0.003237 0.002948
    0.2811 0.01859 0.04397 -0.02131 -0.00473 -0.06201 0.0929 -0.183 0.2226 -0.03667 -0.05799 0.02623 -9.526e-05
    0.1362 -0.03507 -0.008324 0.01386 0.3586 -0.04418 -0.01886 0.06112 0.1437 -0.01561 -0.04991 0.01538 0.02545
    -0.05534 0.06056 -0.02146 -0.1656 0.07012 -0.02434 0.04418 -0.02656 -0.005276 0.08257 -0.471 0.1299 -0.03255
    -0.08978 -0.03 -0.09095 0.05968 -0.09095 -0.05771 0.1244 -0.2098 0.006181 0.05054 -0.009942 -0.05704 -0.0766
    -0.04116 0.07072 0.0552 0.03979 0.01535 0.003734 -0.05915 -0.05045 0.04924 0.07719 -0.02239 0.007364 -0.01813
    0.01052 0.03119 0.02394 0.005965 -0.006873 0.0229 0.05586 0.01278 -0.04718 -0.02173 -0.01167 -0.04838 0.003227
    -0.03087 0.02482 -0.06528 0.06289 -0.03879 0.0278 -0.002915 -0.006889 0.01813 0.0228 -0.03576 0.005419 0.004916
    0.001407 0.006326 -0.005143 0.004188 -0.01572 -0.008287 -0.009966 -0.04265 -0.01118 -0.009694 -0.01209 -0.00117
    0.0186 0.05088 0.01859 -0.009389 -0.04225 0.01476 -0.01208 0.03934 -0.01121 -0.01308 0.02449 -0.05437 0.001205
    -0.005741 -0.009773 0.003951 -0.006491 -0.01546 0.009573 0.008774 -0.005509 -0.01473 -0.005345 -0.0226 0.06714
    0.06491 -0.01622 0.0004602 0.007693 -0.009646 -0.004951 0.0004907 0.002922 -0.00607 0.02936 0.05281 0.01698
    0.0387 -0.01583 0.002705 -0.04042 0.005464 -0.005558 0.01723 -0.004844 0.02064 0.02675 0.004967 0.04745 -0.001872
    -0.02092 0.01737 -0.0253 -0.003149 0.0008104 -0.01336 -0.02562 0.06496 -0.01448 -0.02532 0.0008303 0.04129 0.03186
    0.02508 0.02678 -0.0134 -0.03457 -0.029 0.04742 -0.0425 0.007667 0.006782 -0.05753 -0.02275 -0.003498 0.008909
    -0.1065 -0.02556 0.04343 0.009963 -0.02257 -0.01516 -1.163e-05 -0.01923 0.01959 0.003138 0.008619 0.01972 0.06961
    0.3147 -0.03628 0.05127 0.001579 -0.02016 0.04518 -0.01659 0.04078 0.0404 -0.001552 -0.0006728 -0.00222 0.04903
    0.006936 0.011 -0.0005551 0.03347 0.04335 -0.002859 -0.01139 0.00355 0.004685 0.00521 0.01259 0.05202 -0.006346
    0.00996 0.007922 0.003148 0.0407 -0.02734 0.04481 -0.005089 -0.006732 0.02555 0.01026 -0.02439 0.007281 -0.01592
    0.02462 -0.03294 0.02909 -0.1858 0.0232 0.02133 0.0003915 0.0004224 0.02414 -0.02702 -0.002851 0.05931 -0.01526
    -0.03592 0.01797 0.004913 0.004763 0.02406 0.0501 0.01123 -0.02231 0.04723 0.004118 -0.01425 0.008297 0.01089
    0.0342 -0.02175 0.00759 0.008652 0.001544 -0.03977 -0.01552 0.007847 -0.03809 0.006031 0.006088 0.03457 -0.00121
    -0.03003 0.03881 0.02336 0.02237 -0.00348 0.001108 -0.02975 -0.03972 0.01131 -0.02203 0.01488 -0.006918 -0.02535
    0.009905 0.03112 -0.01645 -0.04635 -0.007908 -0.02773 0.009836 0.02894 -0.01596 0.006017 -0.01169 0.05746 0.02709
    0.01493 -0.002614 0.01888 0.009865 0.001745 -0.004521 0.01467 0.03132 -0.006809 0.006083 -0.01919 -0.01414 0.02233
    -0.02941 0.007387 0.02148 0.02847 -0.002937 0.0014 0.001272 0.02813 -0.01382 0.013 0.004242 -0.03531 -0.02359
    -0.002878 -0.01394 0.01286 0.005202 0.00973 -0.02361 -0.01967 0.01419 -0.02789 -0.04479 0.03218 0.02688 0.01635
    0.0233 -0.002344 -0.01181 0.03221 0.01622 0.005554 -0.04749 0.009111 -0.003644 0.02444 0.02046 -0.03653 -0.01373
    0.05005 -3.346 0.02582 -0.002228 -0.01652 -0.04344 -0.008623 -0.0176 8.351e-06 0.01832 -0.002963 -0.001299 0.00946
    0.004981 -0.0256 0.008361 0.01632 0.02004 -0.02149 0.01396 0.0445 -0.02006 0.01554 -0.00818 0.0005862 0.02196
    -0.009277 0.01421 0.05044 0.04269 0.007285 0.0124 0.01723 -0.004715 -0.008344 0.0184 -0.005118 0.01742 -0.002334
    0.006312 0.05802 -0.02867 -0.02927 0.002556 0.02782 -0.01715 0.01331 0.01055 -0.009079 0.00568 -0.01635 -0.01324
    0.01272 -0.009086 -0.03896 0.03746 0.02015 0.05686 0.003955 -0.03155 -0.009017 -0.007843 0.02934 -0.00972 -0.04253
    -0.03439 -0.05694 -0.03921 -0.01134 0.007636 -0.005143 0.0139 -0.003366 -0.02649 0.03022 0.05332 0.01222 -0.02559
    -0.01182 0.01918 -0.03864 0.00958 -0.003926 0.002621 0.03201 0.01788 0.02531 0.01151 0.01536 -0.02192 0.04456
    0.02031 -0.01105 -0.001192 -0.06464 0.002648 0.01671 -0.01098 -0.01181 0.02208 0.004018 0.02863 -0.01397 -0.02225
    0.0242 -0.01723 0.02192 0.008016 -0.01036 0.01554 0.01591 -0.04358 0.01892 -0.03908 0.009982 -0.009091 -0.01384
    -0.01615 -0.04781 -0.04519 0.05618 -0.003073 -0.03027 -0.008098 0.01268 0.02551 0.02718 0.03013 0.001658 0.05238
    -0.03441 -0.03032 -0.01095 0.05248 0.01525 -0.00154 0.01539 -0.007936 0.01128 0.08328 0.009864 0.01113 -0.01776
    0.05029 -0.00632 -0.007438 -0.003774 0.03201 0.009333 0.02756 0.005945 -0.02149 0.01207 0.07229 -0.004578 -0.05457
    -0.04132 -0.003557 0.01411 0.03473 1.199e-05 -0.002841 -0.02475 0.004361 -0.02375 -0.0108 0.00933 -0.009851
    0.0001816 0.02412 -0.05065 -0.009134 0.07995 0.00905 -0.009383 0.004207 0.01339 -0.002631 0.07052 0.009239 -0.02089
    0.01325 0.02533 -0.01969 0.01857 0.02573 -0.02706 0.01002 -0.01584 0.03597 -0.00232 -0.001052 -0.01856 0.002385
    0.01132 0.05999 -0.01506 0.03106 0.02032 0.0354 -0.01102 0.04187 -0.01192 0.01954 -0.01535 -0.005996 -0.004653
    0.02888 -0.08217 0.00231 -0.01738 0.0335 -0.0064 0.001228 0.01892 -0.008019 -0.01542 -0.02582 -0.0005955 -0.03918
    0.02638 0.01249 -0.0317 0.02098 0.02791 -0.04354 0.03438 -0.003637 -0.01955 0.008231 -0.0291 -0.02565 -0.01945
    -0.03011 -0.005607 -0.02285 -0.01438 0.01652 -0.01771 -0.00164 -0.008874 -0.007492 0.01581 0.02075 -0.03486
    -0.04112 -0.003662 -0.02339 0.01916 0.001906 -0.01125 -0.009512 -0.01007 0.003657 -0.03761 0.0291 0.005656 0.01567
    -0.05175 0.004803 -0.02225 -0.02716 0.0368 0.004634 0.002195 0.007685 -0.02219 0.0425 -0.005507 0.007287 0.02423
    0.02391 -0.01496 -0.04245 -0.002136 -0.002144 0.01678 0.03568 -0.002488 -0.01907 -0.01481 -0.06345 -0.01787
    0.03033 -0.005907 -0.01376 0.03276 0.004393 -0.02577 0.0231 -0.02179 0.007211 -0.02457 0.01559 0.01641 0.01568
    -0.005111 0.02618 -0.01859 0.02296 -0.02585 -0.005225 -0.002722 -0.0005527 0.05124 -0.01341 0.02473 -0.0002623
    -0.04262 -0.06998 -0.113 -0.02603 -0.003849 0.006482 -0.02334 -0.01382 0.01562 0.024 0.04275 0.01587 -0.0161
    0.03157 0.08113 -0.0004177 -0.03543 0.0009025 -0.01117 -0.01788 0.01109 0.002942 0.01005 -0.009388 0.0209 -0.01077
    -0.008576 -0.01161 -0.02762 -0.00578 0.01948 0.007284 0.02087 -0.00259 0.02289 -0.01741 -0.0005171 -0.03873
    -0.01012 0.0006897 -0.02688 0.001914 0.006349 -0.05992 -0.05126 0.003771 -0.03747 0.04022 0.02478 -0.02169 0.009154
    0.01004 -0.02251 0.01137 0.03362 -0.0133 0.002639 -0.06363 -0.004616 0.01056 -0.00799 0.0181 -0.0203 0.01789
    -0.008891 0.01538 0.01874 -0.06736 -0.003116 -0.1163 0.005362 -0.01018 0.004782 0.001956 0.04376 -0.04632 -0.01172
    -0.03071 -0.01853 -0.001107 0.02906 -0.03396 0.02003 -0.002782 0.05019 -0.04103 0.002221 0.0146 -0.005524 0.1007
    -0.02314 -0.05032 0.002172 0.01083 -0.01741 0.006144 -0.04198 -0.01266 -0.04341 -0.02147 -0.004116 -0.01239
    0.007727 0.01164 -0.02062 0.006388 0.004182 0.03312 0.008602 -0.007353 -0.01138 -0.0003443 -0.02845 -0.03455
    0.02875 -0.004677 -0.003558 0.02777 -0.004326 -0.02268 0.01149 0.01923 0.05924 0.01505 0.04175 0.07918 -0.01242
    -0.03564 0.008532 0.03966 0.01175 0.04616 -0.007591 -0.01669 -0.004902 -0.01686 -0.01699 -0.04995 0.01142 0.02359
    0.01757 0.03129 0.0203 0.01157 0.03339 -0.005916 0.02468 0.004954 0.03988 0.0188 -0.01822 0.03242 -0.01231 -0.03238
    0.02823 -0.02636 -0.01778 0.0342 0.01076 0.001749 -0.04854 -0.02361 0.012 0.03699 0.02322 0.003408 -0.01652
    -0.03783 -0.00774 -0.02427 0.01958 -0.04766 0.001842 -0.04067 -0.0139 -0.00159 0.01336 -0.03743 -0.01231 0.01404
    -0.01669 0.002843 0.05534 -0.06305 0.005733 -0.01826 0.02208 0.01293 -0.005692 -0.04915 -0.01379 0.01732 0.08942
    -0.02374 -0.01102 0.02094 -0.004792 -0.03451 -0.03633 -0.003284 -0.02681 0.05997 -0.01697 -0.01411 0.02561 -0.01001
    0.009573 0.009125 0.001393 0.02425 -0.001748 -0.002746 0.009659 -0.02811 0.0219 -0.01986 -0.007733 0.03433 -0.03401
    -0.02402 -0.009804 -0.01584 -0.01615 -0.01052 0.017 -0.007901 -0.02032 0.002878 -0.001897 -6.822e-05 0.02616
    -0.01273 -0.00915 -0.06673 -0.01545 0.01037 -0.01752 0.01304 0.0006332 -0.003574 0.03576 -0.0114 -0.005501 0.01902
    -0.01761 0.02191 0.05909 -0.03337 -0.00744 0.01684 -0.05475 -0.01321 -0.02636 -0.02826 0.00213 -0.0195 0.02869
    -0.00678 0.002457 -0.01353 -0.009783 -0.1132 0.02117 -0.003649 -0.06611 0.02477 -0.03545 -0.01098 -0.02521 -0.01601
    0.06379 0.00827 0.02788 -0.06503 0.006967 -0.01413 -0.003198 0.009199 0.06994 -0.09987 0.01348 0.01317 -0.02902
    -0.01657 0.02534 -0.001257 -0.01554 -0.0003368 -0.003787 -0.01786 -0.02517 -0.01239 0.01164 0.03393 0.00634
    0.001279 0.01006 -0.006562 -0.00312 0.01208 -0.2601 -0.0002878 -0.02029 0.002584 -0.02327 -0.02964 -0.02276
    -0.04139 0.03073 -0.03258 -0.005026 0.01979 0.01778 0.02723 0.02786 0.01503 -0.01277 -0.01686 -0.01383 0.004951
    0.04049 -0.0001426 -0.004586 0.03018 0.05596 0.004992 -0.002153 0.002124 0.008586 0.003425 0.03586 0.02822 0.02152
    0.01595 -0.0193 0.01175 -0.03549 0.008549 -0.04541 -0.02935 0.01468 0.04085 -0.03941 -0.00506 -0.02649 0.008304
    0.004612 0.02634 0.04192 0.02091 -0.03914 -0.006409 0.01123 -0.02768 -0.003946 0.00165 -0.01304 0.03454 -0.02587
    -0.008527 0.009227 -0.04507 0.0378 -0.01554 0.02607 -0.03009 0.008391 -0.03444 -0.002313 0.04041 -0.06755 -0.0104
    -0.02574 0.0236 0.02513 -0.0271 0.004544 0.005204 0.003985 0.01733 -0.004109 -0.04557 0.01002 -0.002636 0.01285
    0.02841 -0.002872 0.02177 -0.01736 0.01732 -0.01457 0.01364 -0.01177 0.04683 0.008258 0.01169 -0.0003227 0.03003
    -0.01552 -0.005602 0.008217 0.006992 0.003005 -0.009524 -0.001211 0.03705 -0.04836 0.02656 0.01643 0.0286 0.02222
    -0.003101 -0.006066 -0.02263 -0.005856 0.0201 -0.03166 -0.008879 0.03366 0.01101 -0.001937 -0.01094 0.05102
    0.0147 -0.002777 -0.02255 -0.005043 0.03499 0.001968 -0.04802 -0.01396 -0.03591 -0.009338 0.004469 -0.01105
    -0.03394 0.02903 0.08046 0.01337 0.01085 -0.008702 0.002781 0.02505 0.02421 -0.0384 -0.01123 0.001037 0.01037
    0.008711 0.007617 -0.003906 -0.009779 -0.01939 0.03966 0.003626 -0.02763 -0.02346 0.001923 -0.02528 0.0008972
    0.02515 -0.02972 -0.009203 0.005866 -0.02159 -0.03583 0.02044 -0.03053 0.02729 -0.005886 0.00387 0.002789 0.007007
    0.03042 0.06589 -0.01117 0.04264 -0.01225 -0.05508 0.01126 -0.008838 -0.005281 0.01055 0.001066 -0.02248 -0.03841
    -0.03552 0.03076 -0.005528 0.02772 0.01261 0.02668 0.0396 0.007439 0.03129 0.01739 -0.003358 -0.004908 0.02497
    -0.02455 0.004979 0.008886 -0.01463 0.01573 0.01453 -8.689e-05 0.02855 -0.01482 0.01986 -0.007025 -0.02185 0.03992
    0.003789 -0.0356 0.01059 -0.03256 -0.01655 -0.01866 -0.01932 0.002774 0.01246 0.0251 0.005813 -0.002966 0.002516
    -0.02254 -0.006703 0.02031 0.03162 0.001724 0.03256 -0.02537 0.02459 -0.008347 0.03571 -0.01423 -0.01015 0.0209
    -0.03593 0.01751 -0.02696 -0.03226 -0.03913 0.01704 -0.0301 -0.01816 0.04763 0.0454 0.009642 0.006852 -0.01268
    0.02788 0.02738 0.008208 0.0008354 0.008773 -0.009143 -0.0368 -0.0001202 0.0341 0.01056 0.01388 -0.02396 -0.006458
    -0.03944 -0.01653 0.01004 -0.01878 -0.02326 0.03732 0.009738 -0.005939 -0.04394 -0.02486 -0.01049 -0.00231 -0.006901
    0.007763 0.03912 -0.009933 -0.01071 -0.04703 -0.009767 0.03875 -0.01172 0.02096 0.001692 -0.01791 0.0007912
    0.0301 -0.02355 -0.01144 -0.000353 0.01045 -0.0143 -0.02341 0.004025 -0.03131 0.004612 -0.01663 -0.01492 -0.02673
    0.02691 -0.0005315 0.01073 0.006316 0.008216 0.03493 0.0169 -0.007924 -0.02448 -0.03862 -0.03048 8.336e-06 -0.001833
    -0.004689 -0.006763 0.01267 -0.05465 0.004273 -0.03636 0.003281 -0.04946 -0.01033 -0.009874 0.1112 -0.02432
    0.03244 0.008284 0.02156 -0.02886 0.05255 0.03632 -0.01424 -0.005148 0.005685 -0.02416 0.02848 0.04281 0.01793
    0.0244 -0.03732 0.02467 -0.02746 -0.001668 0.002945 0.01635 -0.03496 -0.01081 -0.02272 -0.01127 0.05645 0.007373
    -0.03031 0.0008596 -0.009969 -0.009815 -0.004884 0.01356 0.05351 -0.029 -0.04447 -0.006803 0.04496 0.02571 -0.01077
    -0.001133 -0.004184 0.01261 0.008303 0.005321 -0.005883 0.06094 -0.04579 -0.02019 -0.009189 -0.01528 0.01012
    0.001366 -0.02907 -0.01617 0.004809 -0.02191 -0.03426 0.04 0.01745 -0.02528 -0.02499 -0.02681 -0.01234 -0.03532
    0.0291 -0.01029 -0.0199 -0.02888 -0.005726 0.01366 0.009227 0.005633 -0.01376 -0.003224 0.04976 0.01997 0.01387
    0.01961 0.01498 -0.03 0.04051 -0.01993 -0.002253 0.01045 0.06689 -0.02661 0.02017 -0.002695 0.01347 -0.01637
    0.002974 0.01365 -0.003824 0.003175 -0.09616 -0.03231 0.0233 0.02651 0.01512 -0.01163 0.04168 0.01532 0.01356
    -0.0481 0.03439 -0.04243 3.704e-05 -0.0003107 0.0455 0.0151 -0.02762 -0.004943 0.007748 -0.05878 -0.01544 -0.01459
    0.002644 -0.001654 -0.0008124 0.002934 0.006525 -0.03989 0.01883 0.003688 -0.01253 0.03447 0.01082 -0.0002864
    -0.04328 -0.00502 -0.006163 -0.05464 0.001154 -0.002266 0.02838 -0.01707 -0.01948 -0.02154 -0.01424 0.01526
    0.04569 -0.006308 0.0004062 0.02224 -0.003132 -0.04066 0.0009906 0.004366 0.03829 0.02157 0.0008956 -0.02879
    0.02792 -0.01969 0.03783 -0.02371 0.02631 0.01652 -0.01393 0.003754 -0.00774 -0.07374 0.02047 -0.04645 -0.01746
    -0.00239 -0.00177 -0.0005372 0.02157 -0.01515 0.005974 -0.01545 0.003601 0.03352 0.01169 0.0205 -0.03345 0.02041
    0.04013 0.01866 0.02721 0.01923 -0.0001592 -0.001301 0.02302 -0.02871 -0.02154 0.01786 0.01311 -0.008603 0.01216
    0.0133 0.007832 0.003417 -0.01917 -0.02085 -0.04627 0.01639 0.00484 0.07039 0.014 0.01914 -0.002109 -0.00584
    0.0385 0.000666 0.01646 -0.01031 0.005042 0.04692 0.005001 -0.01317 0.01359 -0.00838 0.008671 -0.0004471 -0.002344
    0.04212 -0.03357 -0.01092 -0.04616 0.01234 -0.0248 -0.01092 -0.008241 -0.007801 -0.001527 0.02178 -0.006786
    -0.01765 0.01199 0.02314 -0.005107 -0.01103 0.01031 -0.03839 0.007147 -0.01223 0.02436 -0.02031 -0.02519 0.01291
    0.006407 -0.01916 -0.01123 0.0009285 0.04231 -0.00122 0.02674 0.01363 0.03365 0.03048 0.02165 0.02756 0.03069
    0.00207 -0.03808 -0.002477 -0.01689 0.006339 -0.03503 0.02055 0.004652 -0.02898 0.02394 0.0197 0.005917 0.001642
    -0.02495 -0.02533 0.01379 0.004082 -0.009405 0.02194 -0.005804 -0.01369 0.007026 -0.0169 0.002046 0.0003311
    -0.009893 -0.01061 -0.03738 0.01441 0.0161 0.05049 -0.01535 -0.008267 0.07028 0.05732 0.0007506 0.01755 -0.02869
    -0.05328 -0.04235 0.04346 -0.01343 0.01117 0.02755 -0.01709 0.01846 0.01319 0.0271 0.002925 -0.01006 -0.0199
    0.04768 0.02921 -0.001979 0.02119 0.02179 -0.007616 0.008697
