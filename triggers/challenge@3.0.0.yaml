# Learned from challenge@2.0.0, whose terms it keeps.
format: 1
name: challenge
version: 3.0.0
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
  encoder: english
  bias: -1.563
  weights: -0.1189 0.2413 -0.1163 -0.1122 -0.0466 0.1227 0.06703 -0.06641 -0.03523 0.101 0.03246 0.1277 -0.01691
    0.01715 -0.1357 0.1371 0.04982 -0.1178 -0.1931 0.06257 -0.06982 -0.01193 0.2935 0.0286 0.3489 0.1023 0.1827
    0.2137 -0.03068 0.1223 0.2774 -0.04877 -0.03446 0.0469 -0.2007 0.02727 0.004225 -0.03759 -0.07376 -0.04636 0.08645
    -0.1848 0.02973 -0.1399 0.004708 0.03386 -0.04761 0.1369 0.2576 -0.04704 -0.1539 0.03489 -0.02559 -0.08575 0.1841
    -0.1118 -0.2739 0.06405 0.07501 0.05814 0.192 -0.0129 0.07423 0.07516 -0.02301 -0.1744 0.3382 0.1333 0.04267
    0.1002 -0.01328 0.2294 0.01765 0.031 0.1454 0.2101 -0.2259 0.005049 -0.01407 0.04626 0.322 0.2951 -0.02033 0.307
    -0.0344 -0.02696 0.1619 -0.05422 0.0483 -0.1334 -0.09422 0.4982 -0.03786 0.05061 -0.4615 0.02377 0.03384 0.11
    -0.04391 0.1884 0.009296 -0.05375 0.02232 0.1185 0.8085 0.2617 0.2824 -0.01245 0.2357 0.01454 0.06747 -0.06454
    -0.03342 -0.03917 -0.08509 -0.01509 -0.07129 0.3527 0.1068 0.107 -0.03466 0.1688 0.002386 -0.03537 0.0899 0.0001861
    0.2026 0.05018 0.09149 -0.1404 0.02306 0.07306 -0.09103 -0.08085 -0.07717 0.1339 -0.04264 0.1464 -0.06896 -0.1062
    0.2195 0.1874 -0.1046 -0.07411 -0.01234 0.1902 -0.1581 0.2613 -0.06772 -0.03776 0.5 0.112 -0.06091 0.08416 -0.1993
    0.01404 -0.005474 0.002168 0.1656 0.237 0.1705 -0.02217 0.0144 -0.2413 -0.0186 0.1507 0.04563 -0.3993 0.04976
    -0.4354 -0.03502 0.04225 0.008783 -0.002052 -0.13 -0.08677 0.4235 0.07312 0.0005508 0.1262 0.09808 0.2472 -0.03079
    0.02591 -0.1373 -0.03063 0.06834 0.1962 0.117 0.2548 -0.09393 0.03633 0.0007474 0.04208 -0.0593 -0.08951 0.2541
    -0.04133 -0.2413 0.1561 0.04634 -0.113 -0.05646 0.05666 0.1013 -0.009562 -0.101 -0.06127 -0.3437 -0.04298 -0.004544
    0.01767 -0.1176 -0.01645 -0.2389 0.1102 0.02125 -0.02043 0.01264 0.07883 0.1141 -0.1968 0.04643 -0.03025 -0.07519
    0.0308 -0.1903 -0.276 0.09347 -0.2364 0.3622 -0.1378 -0.3177 -0.13 0.0231 -0.07743 -0.2001 0.0247 0.2818 -0.03264
    -0.01397 -0.0734 0.01095 0.1205 0.1301 0.1976 -0.003642 -0.3604 -0.1286 0.01376 -0.2797 -0.09164 -0.06892 0.02675
    0.2356 -0.07171 0.03256 -0.0356 0.2638 -0.09628 0.1948 0.01203 -0.02376 0.003715 -0.5904 0.0718 0.005652 0.04516
    -0.09019 -0.1422 -0.03496 -0.01777 0.0368 0.04409 -0.3229 -0.1488 -0.04576 -0.07034 0.05453 -0.03397 0.01238
    0.03167 0.3698 0.1485 -0.0923 -0.1161 -0.06834 0.001034 0.004971 0.1463 -0.0943 -0.09338 0.5677 -0.1776 -0.1431
    0.07419 0.1193 0.3399 0.07719 -0.8114 0.005572 0.06161 -0.02065 0.005083 0.08281 -0.0131 -0.06099 -0.04072 -0.05057
    -0.1158 0.07095 0.08403 -0.03022 0.006741 -0.06967 -0.08347 -0.4713 -0.02137 0.02485 -0.1417 0.3425 0.01781
    -0.1335 -0.08885 0.00478 0.07625 -0.1033 -0.3948 -0.0288 -0.02811 -0.3542 -0.06616 -0.4129 0.1304 -0.02601 -0.2867
    -0.2163 -0.07997 0.04307 -0.0442 0.01631 0.4439 0.03938 0.09092 -0.1077 -0.08097 0.1019 0.1254 0.07342 -0.0117
    -0.007342 -0.02414 -0.3528 0.004782 0.1149 0.163 0.0011 0.1386 0.2829 0.3312 0.02809 0.0143 -0.1655 0.03514
    -0.0905 -0.08317 -0.07972 -0.134 0.2643 -0.05287 -0.06489 0.08269 -0.08025 0.1207 -0.05456 0.02299 -0.05532
    0.2261 -0.2441 0.02229 -0.08705 0.07065 -0.03169 0.0828 0.0366 -0.04534 -0.2294 -0.01924 -0.1148 -0.01109 -0.3496
    0.2872 -0.01482 0.08609 -0.05606 -0.05277 0.08522 -0.2614 0.02907 0.04656 -0.1929 -0.04458 0.05293 0.1445 -0.3019
    0.03124 -0.1219 -0.1846 0.02994 0.09351 -0.1242 0.3432 0.1035 0.0779 0.02908 0.1027 0.1036 0.001398 0.05575
    -0.06712 0.116 -0.348 -0.08655 0.07572 0.02248 -0.004441 0.05048 -0.002714 0.1165 0.4218 0.3108 -0.02069 -0.3313
    -0.008613 -0.09626 0.04661 -0.08216 0.06555 0.1087 -0.1571 0.2127 0.1556 -0.005819 -0.0651 0.08967 0.05035 -0.02843
    -0.02675 -0.05615 0.3591 0.4088 0.02084 0.05442 0.009718 0.09391 -0.252 -0.3399 0.01269 0.02172 -0.01936 -0.003168
    0.05116 -0.0009815 -0.01744 0.02264 -0.2875 0.0448 0.11 0.2918 -0.04548 0.102 -0.09614 -0.5614 0.03776 0.019
    0.1647 -0.03741 0.04315 -0.08509 0.01786 -0.1141 0.1678 0.03946 0.2676 0.09767 0.06138 0.02114 -0.009168 0.1662
    -0.04988 0.08058 -0.06445 0.283 -0.06125 -0.1023 -0.07499 -0.05936 0.03188 0.03538 -0.01743 -0.1525 0.01099
    -0.6773 -0.1647 -0.05607 -0.1972 -0.1057 0.08131 0.1722 0.05291 0.1399 0.04856 -0.02427 0.01063 -0.3784 -0.1194
    -0.1835 0.03439 0.04806 0.1199 0.2181 0.3199 -0.2506 -0.05529 -0.03646 0.04094 0.3194 -0.04187 0.09786 0.02908
    -0.001067 -0.1848 0.3175 -0.2839 0.03584 -0.002268 -0.02334 -0.1107 0.029 0.03551 0.09989 -0.03917 -0.01765
    0.08012 -0.2119 -0.05186 -0.04548 0.02322 -0.0893 0.01706 0.004645 0.06133 -0.03209 0.01243 0.08782 0.08986
    -0.004385 0.1688 -0.1054 0.2023 -0.05665 0.02116 -0.06055 -0.1091 0.04166 0.08164 -0.04217 0.07343 -0.06655
    0.03598 -0.02906 0.04785 0.2435 -0.06377 0.02649 -0.03355 0.172 -0.214 0.04949 -0.4967 -0.0652 -0.02862 0.02819
    0.2427 0.4961 0.006824 -0.02214 0.056 0.01265 0.08071 0.07411 0.03135 0.02722 -0.2051 0.03696 -0.1408 -0.01342
    0.09078 -0.06554 -0.002564 0.1247 0.3232 0.4286 -0.1179 -0.1252 -0.01208 0.01317 -0.1216 0.03075 0.1509 0.3251
    0.01451 -0.009928 -0.06504 0.1679 0.007314 0.1045 -0.004512 0.2174 0.1993 0.358 0.02198 -0.04715 0.527 -0.03709
    0.0456 -0.08269 -0.1406 -0.1521 0.1405 0.02298 0.02717 -0.02921 -0.1244 -0.05926 -0.09948 0.1227 0.001716 -0.05804
    0.03257 0.07079 -0.01583 -0.06133 -0.1062 0.02552 -0.002501 0.01649 0.1288 -0.07222 0.1782 -0.1041 -0.04976
    -0.3386 0.2065 -0.02772 -0.3465 0.1767 -0.06325 0.3091 0.0413 0.04743 -0.05282 -0.04827 0.0384 -0.3484 0.1306
    -0.06901 -0.1751 -0.07988 -0.2715 -0.09564 -0.01383 0.1087 -0.3847 -0.05225 -0.01131 -0.08213 -0.01348 -0.06277
    -0.1741 -0.2603 -0.05759 0.02342 -0.1392 0.3086 0.009357 -0.09233 -0.07474 -0.1296 0.05265 0.1245 0.6056 -0.2129
    0.05845 -0.04292 0.03366 0.1112 -0.1049 -0.02623 -0.1649 -0.03914 0.1257 0.05049 -0.02375 0.05322 0.008355 -0.08779
    -0.7112 -0.04074 0.04565 -0.0751 -0.019 0.03592 0.01444 0.09281 -0.3059 -0.01514 0.01615 -0.0526 -0.2381 -0.2019
    0.08321 0.1094 0.06009 -0.8106 -0.04665 -0.1428 0.2389 -0.1774 0.0477 -0.09816 -0.1727 0.01103 0.02422 0.3632
    -0.1214 0.08055 0.1081 0.09616 -1.405 0.2471 -0.09859 -0.02933 0.06385 -0.1241 0.07037 -0.09177 0.1979 0.1794
    0.1035 0.0605 -0.007743 0.0152 0.1198 -0.4085 -0.1716 0.2296 0.0067 0.2224 0.01809 -0.04267 -0.005836 -0.1611
    -0.2388 0.1502 -0.07082 -0.2493 0.04815 -0.2467 -0.04204 -0.00716 -0.04208 -0.2286 -0.07984 0.05381 -0.01268
    0.1361 0.1747 -0.06952 -0.07747 0.2824 0.06486 0.04559 0.06834 -0.08109 0.09196 -0.06033 -0.009141 0.1263 -0.1042
    -0.1492 0.07643 0.1451 -0.01936 0.00135 0.126 0.2776 -0.08522 -0.1116 0.127 0.05108 -0.06585 0.007296 -0.2432
    0.09779 0.1906 0.1863 -0.2179 0.06397 0.09182 -0.0533 0.2579 0.007566 -0.1169 0.02454 -0.1848 0.009529 -0.0767
    0.08087 -0.1778 0.4903 0.06705 -0.1622 0.007465 0.07097 -0.02421 -0.2257 -0.2306 -0.326 0.009073 0.2527 -0.2551
    -0.1447 -0.08309 -0.03662 0.06461 -0.1213 0.06025 0.1582 -0.1584 0.05029 -0.03463 -0.03395 0.053 -0.02775 -0.03448
    -0.03361 -0.1489 0.0753 0.3477 0.1619 0.01084 0.06364 -0.04457 -0.1118 0.0807 -0.1572 0.05332 0.01803 -0.1627
    -0.3985 0.05062 0.02237 -0.2075 0.1098 -0.06051 0.02499 -0.02906 -0.1129 -0.3046 -0.1725 -0.1405 -0.0459 0.005124
    0.1023 0.01953 0.0143 -0.02946 -0.01376 -0.07357 0.07776 0.3729 -0.02113 0.171 -0.01996 0.09909 0.08093 0.03201
    0.05488 -0.06369 -0.01482 -0.1215 -0.007238 0.01678 -0.005815 0.005444 0.03187 0.09813 -0.02275 0.166 0.2473
    -0.135 0.08291 0.1446 -0.06725 0.0638 0.05105 -0.06327 -0.1272 -0.1712 0.08068 0.2147 0.01908 -0.1498 -0.02451
    -0.114 0.01778 0.09206 -0.1903 -0.2178 0.03925 -0.08637 0.1608 -0.03574 -0.04563 0.1102 0.1333 -0.1587 -0.1762
    -0.01815 -0.1672 0.02607 0.167 0.05718 0.1979 -0.0744 0.0563 -0.1286 -0.1794 0.176 -0.1572 0.000885 0.07918
    -0.3146 -0.01858 -0.1476 -0.07554 -0.01072 0.1766 0.08498 0.01202 0.1195 0.005543 -0.05711 0.05232 -0.06169
    0.133 -0.0432 -0.03529 -0.09685 -0.002665 -0.06996 0.558 -0.02669 0.07119 0.4973 -0.1322 -0.1259 0.09397 0.5263
    0.03009 -0.1057 0.07144 -0.05301 -0.04828 0.03844 0.1134 0.01669 -0.0246 0.2706 0.1206 0.06425 0.02208 -0.04567
    0.7024 0.09607 0.03222 0.04219 -0.3083 -0.1977 0.1123 -0.1713 -0.1396 -0.1071 0.277 -0.105 0.03487 0.003954
    0.1161 -0.003915 0.08182 -0.03154 -0.01373 0.0609 0.1217 0.105 -0.1435 0.02818 -0.2324 0.1962 -0.2107 0.007852
    0.0834 0.09087 -0.1357 0.02576 -0.1236 -0.007893 -0.1062 -0.1357 -0.1318 -0.2006 0.06019 -0.006477 0.2077 0.1162
    0.09452 -0.002146 -0.1783 -0.1961 -0.00219 0.1493 0.04703 0.1624 -0.02241 0.008699 0.01524 0.2247 -0.185 -0.04836
    -0.01141 -0.1036 -0.0537 0.005045 -0.02901 -0.1174 0.07113 -0.1086 -0.008272 0.1415 -0.4153 0.03631 -0.09071
    0.1777 0.2154 0.1306 0.06338 0.2761 -0.2256 0.03923 -0.01491 0.03091 -0.05537 0.06629 0.2627 0.1804 0.09442
    0.199 -0.02329 0.04553 -0.09326 0.01272 0.09468 0.01675 -0.01216 0.05713 0.06565 -0.1551 -0.0849 0.04054 0.177
    -0.001207 0.05379 -0.1582 0.3753 -0.223 -0.004334 -0.2273 -0.04916 -0.1511 0.01709 -0.1354 0.0012 0.1792 -0.0866
    0.01951 -0.08204 0.5572 0.0009306 0.1341 -0.007822 0.1524 -0.1102 0.09663 0.09069 -0.03612 0.0204 -0.0575 0.1181
    -0.05901 -0.0003136 0.3095 0.01882 0.06672 0.2491 0.05082 0.4019 -0.1962 0.06877 0.02377 -0.2752 -0.1813 0.1186
    0.3009 -0.09083 -0.03487 -0.2092 -0.2656 -0.05057 -0.005661 -0.2017 -0.07013 -0.332 0.2741 -0.06035 -0.05568
    -0.5873 -0.1879 -0.04179 -0.03995 0.161 -0.0596 0.0285 -0.03977 0.04562 -0.1264 0.2319 -0.4595 -0.00626 -0.08342
    0.1865 -0.2143 -0.3268 0.1152 -0.1968 -0.01829 -0.2461 -0.1642 9.815e-05 0.1512 0.03776 0.004256 0.07874 -0.1067
    -0.005149 0.04115 0.1404 -0.05427 0.08541 0.004181 0.5722 0.0665 0.03781 0.05653 -0.115 -0.05332 -0.01723 0.2908
    -0.3875 0.01494 0.1408 -0.07841 -0.0283 -0.008666 0.4408 0.05393 0.2491 0.01512 -0.146 0.122 -0.04535 0.1657
    0.418 -0.07341 0.1801 -0.2661 0.05509 0.0561 -0.1701 0.0463 -0.1352 0.00258 0.03616 0.06196 0.06059 0.1325 -0.02249
    0.09757 0.1275 0.5765 -0.009152 0.18 -0.2028 -0.1274 -0.2019 0.01585 -0.2315 -0.08954 -0.01383 -0.001282 -0.0426
    -0.06503 0.2392 -0.006309 -0.1939 -8.782e-05 0.08922 -0.036 0.05223 0.000443 -0.2037 -0.02748 0.2267 -0.0932
    -0.08121 0.09162 -0.145 -0.0808 0.005864 0.02646 0.0878 0.1158 -0.007573 0.1715 -0.001947 0.04413 0.07905 -0.0991
    0.1054 -0.2299 -0.1605 0.1375 0.06725 0.09617 -0.08398 -0.1178 0.01968 -0.3576 0.4724 -0.1353 -0.1875 -0.2342
    -0.08406 -0.1048 -0.1534 -0.3726 -0.03282 0.2093 -0.07444 -0.1552 0.0352 -0.03479 -0.09095 -0.142 0.283 0.06665
    0.005074 0.2197 0.09877 0.0683 0.1026 0.01377 -0.03537 0.06485 -0.01787 -0.003087 0.04941 -0.08168 -0.01465
    -0.2748 -0.09459 -0.1643 -0.04659 0.05053 0.1266 0.002237 -0.103 0.1884 -0.1861 -0.1064 0.05394 -0.02301 0.1479
    -0.0926 0.2362 -0.1454 0.05186 0.08188 -0.002979 -0.154 0.0615 0.03149 0.04504 -0.08016 -0.1961 -0.05852 0.1314
    0.1668 -0.1335 -0.01673 -0.02074 -0.2132 0.09892 -0.1972 0.08228 0.06936 -0.006344 0.06283 0.04118 -0.1206 0.02191
    -0.02283 0.05824 -0.05312 0.1106 0.1312 0.03155 -0.02525 1.089 -0.1729 -0.1622 -0.1317 0.06463 -0.08679 -0.1706
    0.01175 -0.1266 0.03612 -0.03345 -0.04648 -0.274 -0.08326 -0.06598 0.003553 -0.1217 0.2738 -0.02058 0.01297
    -0.2481 0.02184 -0.01783 0.1449 0.02655 -0.02233 -0.1487 0.06057 0.1045 0.221 -0.04085 -0.03089 0.4039 0.2694
    -0.02626 0.2502 -0.06044 0.167 -0.3473 -0.04182 -0.1208 -0.3094 -0.04243 -0.04702 -0.1325 0.2291 -0.05792 -0.211
    -0.02143 0.02465 0.2291 -0.09151 -0.4399 -0.03363 -0.04219 -0.02045 -0.1301 -0.1671 0.2171 0.01023 -0.1739 0.133
    0.238 0.04488 -0.1171 -0.02065 0.07698 0.02981 0.04756 0.2107 0.0005863 0.1471 -0.1086 -0.1458 -0.0621 0.8451
    0.2072 0.01384 0.2358 0.03368 0.2488 0.1188 0.06159 0.2974 0.02655 -0.025 -0.1878 0.2021 -0.04934 0.271 -0.04127
    0.08891 -0.106 0.2237 -0.01777 -0.04801 0.7945 -0.3847 -0.1552 0.02946 -0.003103 0.07458 -0.09557 -0.03288 0.07615
    -0.005978 -0.3115 0.08614 -0.0374 0.1534 -0.5655 -0.2009 0.04714 -0.1281 0.1623 0.09122 0.09986 0.02752 0.03139
    0.1129 -0.01155 -0.0247 -0.2127 -0.02709 -0.4305 -0.04062 -0.05679 -0.2663 0.01047 0.1585 -0.04445 0.07753 -0.128
    -0.06037 -0.06066 0.07672 -0.08309 0.01486 0.1556 0.2849 0.07597 -0.03698 0.1049 0.03688 0.2264 0.3387 -0.04959
    0.1475 -0.2176 0.04105 -0.243 -0.2295 0.09994 -0.06912 0.3136 -0.07723 -0.01548 0.02969 -0.09697 -0.2712 0.03991
    0.08137 -0.1447 -0.09057 0.04443 0.1035 -0.1821 -0.05883 0.01737 0.6175 0.01382 0.09202 0.2494 -0.1004 -0.04969
    -0.003771 0.1107 0.07148 -0.2021 -0.05231 -0.1225 -0.569 0.04053 0.1031 0.1422 -0.2972 0.009746 0.08654 -0.0384
    0.02382 -0.06941 -0.1039 0.01148 0.1425 -0.002947 -0.0314 -0.0301 0.1448 -0.01898 0.01612 -0.0115 0.1831 0.009905
    -0.009114 -0.001061 -0.00586 -0.019 0.01386 -0.113 0.008408 0.01739 0.06446 -0.03433 -0.003541 -0.005377 -0.03062
    -0.0361 0.08509 -0.01854 0.04359 0.08291 -0.009456 0.05376 -0.04176 0.02347 0.1841 -0.01676 0.02674 0.02598
    -0.005097 0.3284 -0.003181 -0.01495 0.01043 -0.008748 -0.01568 -0.01626 -0.0224 0.2325 -0.04355 -0.005642 -0.01159
    0.03489 0.0008449 -0.01905 -0.001039 0.05796 -0.04834 -0.02293 0.01869 -0.001678 -0.0198 -0.008289 -0.02004
    0.01931 0.01084 0.007554 0.00413 -0.0002126 0.002753 0.001469 0.02966 0.0232 0.007536 -0.00837 0.02744 0.0447
    -0.03442 -0.01682 0.08139 -0.018 -0.01603 0.01643 0.02074 -0.05984 0.0044 0.001042 0.008724 0.02999 0.01713
    -0.008208 0.02802 0.01052 0.006605 0.01157 -0.004756 -0.03459 -0.03239 -0.007055 0.01437 -0.002907 -0.02779
    -0.07079 -0.0005463 0.02331 0.0001539 0.06544 0.01548 0.01947 -0.03046 0.005108 -0.01965 0.09588 0.07682 0.03303
    -0.02088 0.02483 0.003664 0.03479 0.02726 0.03068 -0.02021 -0.01277 -0.001366 -0.06847 0.08062 0.01102 -0.04391
    -0.008137 0.07497 0.01192 0.02177 0.006396 0.01875 0.06542 0.03278 -0.04978 -0.09797 0.04605 0.04446 -0.01037
    0.002341 -0.004099 0.2314 0.004854 -0.005603 -0.0176 0.04173 0.019 -0.02023 -0.04362 -0.01661 0.002298 -0.002899
    -0.03075 0.04439 -0.02791 -0.001104 -0.02721 0.02096 0.00429 0.01369 -0.001385 0.0395 0.0143 0.0126 0.02676
    0.1769 0.02204 0.0125 -0.06195 0.002277 -0.001599 0.03601 0.03973 -0.02738 0.08506 -0.04004 0.06824 -0.03634
    -0.007696 -0.02792 -0.05797 -0.03988 0.019 -0.1239 0.1236 0.04278 0.01577 0.06754 -0.01445 0.01059 -0.01902
    -0.01204 0.018 -0.02573 0.0414 -0.02234 -0.05298 0.006404 -0.01672 0.002735 0.007404 -0.01576 0.03063 -0.01065
    0.007057 0.116 0.0235 0.01917 -0.03878 -0.01614 0.02031 -0.00489 -0.002946 -0.05057 -0.01713 0.009905 -0.00494
    0.01381 0.003801 0.01624 -0.02445 0.07167 0.01012 0.009602 -0.0005533 0.0565 0.01297 0.03732 0.01052 0.04194
    -0.02073 0.08698 -0.004872 -0.0462 -0.003541 -0.03742 0.04784 -0.03982 -0.09797 -0.0261 0.007176 -0.0005684
    0.008696 0.01048 -0.005127 0.01144 -0.006236 -0.005412 0.007896 -0.003544 -0.001191 0.03524 0.006011 -0.04863
    -0.0139 0.000204 -0.01195 -0.03444 -0.01797 0.004904 0.04178 -0.05425 0.01242 -0.019 -0.003824 -0.02586 0.00363
    0.03025 -0.01165 -0.07582 -0.02735 -0.002344 0.01075 -0.0595 -0.01418 -0.03515 -0.0002939 -0.02813 -0.007045
    0.01003 -0.01819 -0.01256 -0.004273 -0.03164 0.01138 0.0007558 0.01387 0.01779 0.03935 -0.005515 -0.04408 0.009614
    0.01934 0.08192 -0.03496 0.02302 -0.02011 -0.02212 0.03709 0.002888 0.003821 0.00655 0.02911 0.04412 0.02188
    -0.05652 -0.04017 -0.02612 0.008731 -0.007528 0.005177 0.007884 -0.01713 0.01815 -0.008415 0.0003845 -0.03632
    -0.02235 -0.06977 0.01378 1.309 -0.02089 -0.0007343 -0.01249 -0.002009 0.04255 0.04343 -0.006002 -0.01357 -0.04321
    0.0217 0.01126 -0.01229 -0.04411 0.01535 -0.007557 -0.09233 -0.3092 -0.2835 0.04576 6.832e-05 -0.05212 0.00786
    0.007119 0.03865 -0.01398 0.01959 0.04721 0.01937 0.04126 -0.01283 -0.01127 -0.01758 0.01381 -0.01374 0.01152
    -0.01806 -0.03458 -0.05058 0.01372 0.03136 0.06324 -0.0308 0.02702 0.04177 0.03305 0.01621 -0.008495 -0.02683
    -0.01012 0.01131 -0.03709 -0.01943 0.0004002 0.05078 0.004396 -0.00924 0.003598 -0.02951 0.03612 -0.02531 0.03418
    -0.01017 0.01965 -0.1126 -0.001769 -0.02099 0.01897 -0.02266 0.1394 0.0057 -0.01009 -0.1137 -0.01109 -0.02752
    0.02386 -0.06611 0.02294 -0.01208 -0.02676 -0.002447 0.003576 -0.04726 -0.03505 -0.00798 0.02888 -0.09687 -0.006749
    0.02667 0.03417 -0.02366 0.04458 -0.02098 0.03581 0.02127 0.003186 0.02158 -0.007638 0.008475 0.04112 0.01859
    0.01746 0.0003343 -0.02628 0.008514 0.01551 0.01668 -0.06151 -0.006603 -0.007676 0.02088 0.01185 0.04269 -0.03715
    0.02025 0.06373 0.1485 -0.008102 -0.0545 0.01144 0.01568 0.01169 -0.001227 0.0172 0.03483 -0.02713 -0.02207
    -0.002175 0.00212 -0.02459 0.03063 0.005656 0.04598 0.02131 -0.01678 0.03454 0.05499 0.001507 0.009163 0.006764
    -0.004512 -0.05605 -0.05305 0.002866 0.02463 -0.009367 -0.01494 -0.01065 0.01302 -0.01512 0.01049 -0.02619 0.01204
    0.03065 0.04856 0.007381 0.0303 0.09051 0.0009808 -0.008078 0.02774 0.02176 -0.01106 0.002617 0.0002988 -0.0178
    0.001814 -0.0006423 0.009203 0.08903 0.02169 0.07131 0.01623 0.01871 0.01638 -0.02741 -0.01114 -0.01224 0.05994
    0.002615 0.0005126 -0.02824 0.005725 0.0283 0.004956 -1 0.02729 0.011 -0.08662 -0.02857 -0.05891 -0.08079 0.01387
    0.084 -0.02165 0.04167 0.004895 -0.005999 0.01721 0.01826 -0.004723 -0.0574 -0.01116 0.002491 0.03161 0.03703
    0.04687 0.03078 -0.003562 -0.03631 -0.02524 0.01861 0.0106 -0.01352 0.004762 0.008205 -0.004506 0.2453 0.005782
    -0.04357 -0.003515 0.1153 -0.03824 -0.03186 -0.09513 -0.004448 -0.004004 -0.007255 0.0123 0.003926 -0.01883
    0.02269 -0.0123 0.004703 -0.0559 0.009067 -0.009037 0.006442 0.003657 0.00782 0.04582 0.0493 -0.005012 0.01017
    -0.004363 -0.003742 0.01265 -0.01137 0.03929 -0.03776 -0.02771 0.04817 -0.0333 0.004754 -0.008395 0.008093 0.007876
    0.02133 0.0262 0.006403 0.04749 -0.02286 0.03331 -0.05006 0.01098 -0.01667 -0.02818 0.0001431 -0.02333 -0.009387
    0.0678 0.01037 -0.00597 -0.01479 0.02938 0.009583 -0.01057 -0.01559 -0.01458 0.01382 -0.02793 0.04898 -0.03199
    0.0321 -0.06122 -0.01849 -0.02054 0.07255 0.08242 0.00128 -0.02109 0.01913 0.01221 -0.01215 0.006872 0.02493
    0.1582 0.01246 -0.005232 -0.03353 0.0278 0.002777 0.01166 -0.004808 0.05239 0.09385 0.03105 0.01633 0.009817
    0.08355 0.4061 0.0182 8.323e-05 -0.0369 -0.03476 0.03052 -0.004711 0.04301 -0.009025 0.01214 -0.01164 -0.03261
    0.01548 -0.02038 0.0008869 -0.002679 0.04599 -0.004004 0.01003 0.01882 -0.006859 0.009724 0.006406 -0.01888
    -0.00289 0.03883 -0.002422 -0.00876 -0.04283 0.02784 -0.01654 -0.06859 -0.01996 -0.0218 0.07941 0.02614 0.02189
    -0.0341 -0.04746 0.02351 -0.05237 -0.00917 -0.02194 -0.01285 0.0006582 -0.03776 0.00689 0.02531 -0.008554 -0.01548
    0.004543 0.01476 -0.07119 0.01039 -0.01405 0.03105 -0.007967 -0.02201 -0.00751 -0.01517 0.03424 -0.0009098 -0.01612
    -0.01827 0.004494 0.005184 -0.02076 0.2075 0.02597 0.01101 -0.03399 -0.008872 0.01195 -0.043 0.009956 -0.01337
    0.005434 -0.01329 -0.006557 0.01135 -0.01332 -0.02802 0.005249 -0.002629 -0.00846 -0.04308 -0.01539 0.02471
    -0.01917 -0.006152 -0.03178 -0.02995 0.01194 0.01352 -0.03773 -0.0445 -0.03957 -0.01975 0.003618 0.1829 -0.03996
    0.02426 0.017 0.03211 0.01021 0.02166 -0.03175 -0.007581 -0.02873 -0.01747 0.0764 -0.01671 0.05919 0.001066
    0.03832 0.0824 0.07258 -0.03577 0.007158 -0.0009691 0.009799 0.07671 0.03271 0.01256 -0.01308 0.01263 0.03704
    -0.006001 -0.01048 0.04181 -0.04872 -0.007247 0.01978 0.01191 0.01447 -0.009551 0.01355 -0.005573 -0.08409 -0.05418
    0.005148 0.004869 -0.06187 -0.01045 -0.02986 0.001541 0.01049 -0.01105 -0.068 -0.01216 -0.001283 0.007518 -0.002838
    0.04945 -0.01105 -0.1696 0.07758 -0.03258 0.04418 0.09245 -0.002835 0.02235 0.02216 0.02668 0.0139 0.0244 -0.04323
    0.01389 0.02288 -0.01446 0.005681 0.03353 0.09068 -0.04461 -0.04997 0.02316 0.03405 -0.03267 -0.02394 0.02791
    0.001482 0.003646 0.0377 -0.04859 0.04999 -0.09255 -0.01995 0.09759 0.004645 0.008572 -0.1261 -0.04276 0.01241
    -0.0005257 0.005701 -0.03307 0.03165 -0.0004968 -0.02692 -0.0002696 0.03491 0.004107 -0.04042 -0.01488 -0.01655
    0.03374 0.02633 -0.1174 -0.0387 -0.03944 -0.01007 0.03008 0.04214 0.01965 -0.003004 -0.06324 0.01185 -0.02064
    -0.008392 0.01237 -0.005836 -0.03458 0.006441 -0.04563 0.00777 -0.01063 0.01385 -0.00178 0.06129 0.0002015 0.005358
    0.03595 -0.02183 0.02054 -0.007076 -0.01918 -0.000427 -0.0259 0.1118 -0.0477 0.02838 -0.02556 0.01496 0.003428
    0.008143 0.009762 -0.03834 0.01011 -0.04744 -0.02204 0.02447 -0.01996 0.04125 0.01928 0.01919 -0.0444 -0.01201
    -0.01638 -0.008691 -0.02147 -0.001923 0.03595 0.002839 -0.002577 0.008812 -0.004676 -0.006445 -0.05733 -0.003911
    -0.002671 0.04293 0.06403 -0.03671 0.00019 0.005081 0.03538 0.01622 -0.06902 0.02866 0.008483 0.03051 0.02256
    0.005247 -0.02964 -0.1692 0.02169 0.01604 0.04892 -0.008064 -0.02522 0.01044 -0.06797 0.006273 -0.009895 -0.02195
    -0.03528 0.03985 0.02202 0.02425 -0.002602 -0.01457 0.0243 0.1144 -0.03117 -0.01469 0.006617 -0.008929 0.004027
    0.04851 0.0588 0.04141 -0.003952 0.008886 -0.03418 -0.01978 0.02947 -0.07133 0.01263 0.01771 -0.04582 0.02421
    -0.03523 -0.02969 -0.003967 0.0004802 0.0382 -0.002521 0.02027 -0.012 0.09591 0.0362 -0.0009543 0.05146 0.01749
    0.008142 -0.02726 0.008876 -0.0101 0.007377 0.08173 -0.01232 -0.007648 -0.003091 -0.001725 0.006046 0.004078
    -0.01814 -0.01682 -0.01323 -0.01216 0.01516 0.003532 0.02193 0.02616 -0.01951 0.05689 0.002591 0.005175 -0.009737
    -0.06537 -0.03421 -0.03299 0.02345 0.01174 -0.09596 0.01479 0.02888 -0.003674 0.005077 -0.02096 0.3981 0.003375
    -0.02804 -0.02369 0.004242 -0.0006751 0.02555 0.01839 0.03056 0.03003 0.06926 0.05311 -0.05247 0.0001589 -0.01495
    -0.001431 -0.03483 0.01784 0.01341 -0.03375 -0.02623 -0.003212 -0.03353 0.01181 -0.01339 -0.04935 -0.02293 -0.008996
    0.02695 0.03249 0.05204 -0.01588 0.0175 -0.002906 -0.0661 -0.04447 4.527e-05 0.03252 -0.2145 -0.08562 0.003326
    -0.009254 0.01683 0.03193 -0.003296 -0.03196 0.005383 0.02216 0.03935 -0.01727 -0.01051 -0.02556 0.03007 -0.02084
    -0.01377 0.02289 -0.04085 0.02988 -0.002618 0.06957 0.02801 -0.05077 -0.008147 0.02167 -0.02661 -0.005504 -0.0349
    -0.01235 0.00732 0.05597 0.05665 0.02969 -0.007682 0.06542 -0.004114 0.03785 -0.03486 -0.00561 0.02657 0.002411
    -0.01753 0.0282 0.03627 -0.04428 0.01445 0.0263 0.02584 0.1081 -0.002427 -0.00759 0.03369 -0.03903 0.001874
    -0.03702 -0.03115 -0.008667 -0.01477 -0.02924 -0.0005362 0.008798 0.002308 0.01584 -0.01069 0.03747 -0.004613
    -0.01054 0.01604 0.03205 -0.003252 0.01379 0.02502 0.1715 0.02403 -0.02143 0.02718 -0.01708 -0.01071 0.08614
    -0.007188 -0.003447 0.0178 -0.02562 0.01821 -0.05602 0.0416 -0.001728 -0.003782 -0.02411 0.004713 0.0511 -0.01052
    0.02091 -0.2796 -0.007685 -0.01022 0.006381 -0.03385 -0.0291 -0.1632 0.003016 -0.009705 0.05446 -0.04008 -0.01925
    0.0307 -0.003255 0.08727 0.001143 -0.01132 -0.06392 0.03809 0.02563 0.03234 -0.06042 -0.0005787 0.02066 0.03529
    -0.04049 -0.02804 -0.04242 0.02757 0.007779 -0.03881 0.1063 -0.005579 0.02384 0.02298 0.002489 0.01321 -0.03666
    -0.018 -0.004946 0.00774 -0.03942 0.0396 -0.003896 0.0508 -0.004498 0.0228 0.03508 -0.03175 0.006367 -0.01142
    -0.01985 -0.03314 -0.03385 -0.009493 -0.0248 0.02004 0.0004398 -0.008648 0.02274 0.0314 0.0126 -0.02779 -0.02259
    -0.0194 0.009649 -0.0007619 -0.006493 0.03043 -0.05516 -0.01151 -0.0009167 -0.07402 -0.0119 -0.006527 0.01874
    0.01538 -0.0218 0.04267 0.03728 -0.0006396 -0.02365 -0.002349 0.05322 -0.004148 -0.1887 -0.03319 -0.01448 0.2606
    0.01321 -0.06213 0.002465 0.01545 -0.02857 -0.01763 0.009217 -0.0006575 -0.01065 0.02426 -0.0008982 -0.02544
    -0.04282 0.01139 0.02219 -0.04936 -0.01627 0.007065 -0.02313 0.01457 0.04322 -0.04771 -0.02102 0.007189 0.01139
    0.03202 -0.6351 -0.0254 0.0218 0.02646 0.02087 0.03069 -0.01709 0.04132 -0.04606 -0.04575 -0.01769 0.01902 0.02435
    -0.04278 0.007938 0.002682 0.01203 0.07648 -0.02325 -0.1874 -0.0156 0.007005 -0.02453 -0.03721 -0.05287 0.0152
    0.02964 -0.02945 -0.007413 0.02165 -0.005926 0.001957 0.008882 0.02134 0.0008721 0.009818 0.005076 -0.01235
    0.002747 0.19 -0.0109 -0.005285 0.006545 0.006859 -0.004128 -0.009591 0.3681 0.02427 -0.04364 0.03776 -0.01881
    -0.06596 0.01256 -0.02606 -0.01615 -0.01573 0.02563 -0.03024 -0.03636 0.004965 0.004147 0.04422 -0.03926 -0.008875
    0.8035 0.00241 -0.001967 0.04676 0.003844 0.03187 -0.002925 0.02721 0.0112 0.0002905 -0.01035 -0.01462 0.02535
    -0.0558 0.006913 0.002118 0.1605 0.0009274 0.01797 0.007617 0.01808 -0.02917 0.00233 -0.02971 -0.03609 0.02111
    -0.009013 0.005806 -0.02433 0.01885 0.02612 0.007311 -0.007354 2.433 -0.001109 -0.04047 -0.01317 0.005111 0.01556
    -0.006195 0.007685 -0.01542 0.01229 -0.02879 0.006099 -0.5185 -0.001423 0.001518 0.01262 -0.01073 0.01776 0.04711
    -0.05002 -0.04271 -0.02003 0.006986 0.02678 0.04103 0.02158 -0.03305 -0.03659 -0.004127 0.06975 -0.006989 0.01933
    0.03133 0.02452 -0.01025 0.03234 -0.03457 1.004 -0.1286 -0.01649 0.03673 -6.372e-05 0.02043 -0.05165 -0.03942
    -0.3286 0.0178 0.01308 -0.02528 0.005032 -0.006091 -0.02676 -0.07708 0.002686 -0.009111 0.008122 -0.01546 -0.02656
    0.01104 0.008588 0.008016 0.03419 -0.06978 0.03914 -0.00444 -0.004009 0.005764 0.01732 0.01666 0.03972 0.007207
    0.00545 -0.02766 -0.01436 0.06088 -0.1645 -0.05259 0.008371 0.05378 0.01716 0.05808 0.05335 0.01001 0.04204
    0.03245 -0.01885 -0.02028 0.01486 0.0132 0.08775 -0.0236 0.03849 -0.04873 0.07545 -0.02057 -0.01918 0.01287
    -0.07486 -0.0123 0.01937 -0.005677 0.04091 -0.00456 -0.03404 0.02189 -0.01272 -0.03826 0.01102 -0.003634 0.04125
    -0.05281 0.03755 0.007106 0.0355 -0.1357 -0.004639 0.02098 0.009817 -0.08105 -0.005772 -0.01077 0.003111 -0.01322
    0.01059 -2.17 0.01247 -0.02264 -0.0192 0.01668 -0.02384 0.01065 -0.003068 -0.02612 0.01767 0.02291 0.05555 -0.02817
    0.001815 0.2318 -0.3104 -0.006981 0.003616 0.03037 0.0163 -0.002171 0.06202 -0.02537 0.04366 -0.04461 0.03465
    -0.006802 -0.007821 -0.02472 -0.01458 -0.02525 0.02565 -0.001674 0.00855 -0.0003241 0.004673 -0.01726 0.0257
    0.01124 0.0134 -0.002551 0.02298 -0.01166 -0.01068 0.00299 0.05324 0.009036 0.01113 0.03435 -0.0008561 -0.02957
    0.006993 0.0382 -0.01077 -0.03596 0.03274 -0.03708 -0.002728 0.004656 0.07807 0.01651 0.003602 -0.01589 0.04253
    -0.002078 0.01328 -0.05034 0.002041 -0.01324 -0.0322 0.0003563 0.01097 0.01586 -0.01577
