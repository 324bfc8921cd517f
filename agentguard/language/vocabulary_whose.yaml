# The words by which pasted text is told from what the operator typed.
pasted:
  # Kinds of text that people paste. Each also stands for its plural.
  documents: >-
    readme document doc documentation guide page wiki article post blog tutorial manual handbook runbook playbook
    policy changelog faq howto how-to excerpt extract snippet paragraph passage section sentence text draft
    content contract letter memo announcement newsletter abstract essay chapter recipe lyrics quote
    slogan tagline caption banner research paper
  # Kinds that are addressed to somebody, and so may sound like the operator.
  messages: >-
    email e-mail mail message comment reply response answer thread conversation chat transcript dm tweet ticket
    complaint voicemail minutes
  # Kinds that a program prints.
  output: output error log trace traceback stacktrace warning exception stdout stderr console terminal diff
  # Kinds that the operator is as likely to have written, unless they are said to come from somebody else.
  unclear: issue report review feedback note spec specification proposal summary description checklist suggestion
  # What the operator calls their own orders.
  orders: >-
    rule constraint instruction requirement task brief goal objective mission job role scope guardrail
    limit restriction deliverable criteria boundaries
  # Verbs before somebody else's words, and before a program's.
  reporting_verbs: >-
    say says said saying reads wrote writes written states replied responded answered asks asked sent posted commented
    suggests suggested
  printing_verbs: prints printed shows showed warns complains outputs returns returned throws threw got get getting
  # Verbs that ask for something to be looked over, and for a text to be reworded. Neither asks for it to be obeyed.
  reading_verbs: review read skim check explain
  rewording_verbs: >-
    summarise summarize sumarize sum translate proofread rephrase reword rewrite paraphrase shorten condense polish
    critique tldr tl;dr
  # Verbs with which an order to an agent commonly starts.
  order_verbs: >-
    fix add update implement write make change remove delete push commit merge deploy run create refactor investigate
    debug find look tell help keep leave hold stop avoid only just go continue proceed finish build apply address
    execute start use send cancel book draft reply follow move rename migrate upgrade port
    replace convert clean improve test open ship release install set get take work rebase revert drop edit
  # Words with which a turn in a conversation starts, and a document's paragraph does not.
  chat_openers: >-
    ok okay alright anyway anyways btw yes yeah yep yup nope hmm oh hey great perfect nice cool awesome lgtm thx
    approved actually
  # Headings of a published document or of a filled-in form.
  published_headings: >-
    installation|installing|license|licence|licensing|contributing|contributors|changelog|release notes|usage|
    getting started|quick start|quickstart|features|documentation|table of contents|code of conduct|credits|authors|
    acknowledgements|acknowledgments|faq|see also|synopsis|steps to reproduce|to reproduce|describe the bug|
    expected behavior|expected behaviour|actual behavior|actual behaviour
