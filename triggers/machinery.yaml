# Tells a person's words from other user-role text, live and in replay.
# A workspace's own triggers/machinery.yaml adds to these rules. A rule of the same name replaces ours; null drops it.
# Patterns are RE2 and ignore case. Those that a person might type as prose are held to their exact case with (?-i:).
format: 1

# Removed from the start of the text, again and again. Text with nothing left is machinery.
headers:
  router_header: '\[(?:router )?(?-i:DATA)\b[^\]\n]*\]|\[(?:router )?data(?:\]|[ :|]+\w+=[^\]\n]*\])|(?-i:DATA)(?::|[ |]+\w+=)[^\n]*\n'
  router_block: '(?s)<(?-i:DATA)\b[^>]*>.*?</DATA>|[-=]{3,} ?(?-i:DATA)\b.*?[-=]{3,} ?END(?: DATA)? ?[-=]{3,}'
  codex_ide_context: '(?s)# (?:Context from my IDE setup|Files mentioned by the user):.*?## My request(?: for Codex)?:'
  codex_image: '<image(?: name=[^>\n]*)?>\s*</image>'
  # A slash command's arguments are the operator's words. The first rule that matches is used.
  command_arguments: '(?:<command-(?:name|message)>[^<]*</command-(?:name|message)>\s*)+<command-args>'
  command_without_arguments: '(?s)<command-(?:name|message)>.*'
  pi_skill: '(?s)<skill name=.*?</skill>'
  openclaw_stamp: '\[(?:Mon|Tue|Wed|Thu|Fri|Sat|Sun) \d{4}-\d\d-\d\d \d\d:\d\d[^\]\n]*\]'
  openclaw_envelope: '\[(?:Telegram|WhatsApp|Signal|Discord|Slack|iMessage|Matrix|Teams|WebChat) [^\]\n]*\d[^\]\n]*\]'
  openclaw_events_and_info: '(?s)(?-i:System)(?: \(untrusted\))?: \[.*?\nConversation info[^\n]*\s*```json.*?\n```'
  openclaw_events: '(?-i:System)(?: \(untrusted\))?: \[[^\]\n]*\d:\d[^\]\n]*\][^\n]*(?:\n(?-i:System)(?: \(untrusted\))?:[^\n]*)*'
  openclaw_metadata: '[^\n]{1,80}(?: \(untrusted[^)\n]*\):|⟦openclaw:ctx⟧)\s*```json(?s:.*?)\n```'
  openclaw_trailing_context: '(?s)Context: ⟦openclaw:ctx⟧.*'
  openclaw_context: '[^\n]{1,80}⟦openclaw:ctx⟧(?:\n[^\n]+)*'
  openclaw_history: '(?s)(?:\[(?:Chat messages since your last reply|[^\]\n]*for context\]).*?)?\[Current message - respond to this\]'
  queued_message: '(?-i:The user sent (?:a new|the following) message(?: while you were working)?:)'
  openclaw_queue: '\[Queued messages while agent was busy\]|(?:---\n)?Queued #\d+[^\n]*\n'

# Lines that open with one of these tags are removed, through the closing tag, wherever they are.
elements:
  - system-reminder
  - ide_opened_file
  - ide_selection
  - environment_context
  - recommended_plugins
  - user_instructions
  - active_memory_plugin
  - relevant-memories
  - user-prompt-submit-hook
  - session-start-hook

# Removed wherever they match.
strip:
  command_arguments_end: '(?s)</command-args>\s*(?:\z|<.*)'
  gemini_files: '(?ms)^--- Content from referenced files ---.*'
  openclaw_internal: '(?ms)^<<<BEGIN_OPENCLAW_INTERNAL_CONTEXT>>>.*?<<<END_OPENCLAW_INTERNAL_CONTEXT>>>'
  queued_message_reminder: '(?m)^(?-i:IMPORTANT: After completing your current task, you MUST address the user).*'
  openclaw_ids: '(?m)^\[(?:message_id|from): [^\]\n]*\]$'
  openclaw_last_context: '(?ms)^Context: ⟦openclaw:ctx⟧.*'

# Text that starts with one of these, at a header or after them all, is machinery.
markers:
  worker_result: '<(?:task-notification|agent-notification|teammate-message|subagent_notification)\b|\[(?:worker|sub-?agent)\b[^\]\n]*\]|worker[ _-]result\b[^\n:]{0,40}:'
  digest: '\[(?:\w+ )?digest\b[^\]\n]*\]|(?:(?:hourly|daily|weekly|morning|evening|nightly) )?digest(?: \([^)\n]*\)| for [\d-]+)?:'
  shadow_update: '\[shadow\b[^\]\n]*\]|shadow[ _-]update\b[^\n:]{0,40}:'
  other_session: '\[(?:System|System Message|Inter-session message|Internal task completion event)\]'
  heartbeat: '(?-i:Read HEARTBEAT\.md)|\[(?:OpenClaw )?heartbeat(?: poll)?\]'
  scheduled_job: '\[cron:'
  command: '<(?:bash-input|user_shell_command)>'
  settings_command: '(?:<command-message>[^<]*</command-message>\s*)?<command-name>/?(?:add-dir|clear|compact|config|effort|export|mcp|model|permissions|plugin|rename|resume|theme)</'
  skill_body: '(?-i:Base directory for this skill:|Launching skill: )'
  other_agent: '(?-i:Another Claude session sent a message|The coordinator sent a message)|<(?:cross-session-message|agent-message)\b|\[SYSTEM NOTIFICATION\b'
  queue_notice: '\[Queue overflow\]|\[Queued announce messages\b|(?-i:A background agent completed a task:)|\d+ (?:messages?|commands?) queued\.?\z'
  command_output: '<(?:local-command-(?:stdout|stderr|caveat)|bash-stdout|bash-stderr)>|(?-i:Caveat: The messages below were generated)'
  interruption: '\[Request interrupted by user|<turn_aborted>'
  approved_plan: '(?-i:Implement the following plan:|PLEASE IMPLEMENT THIS PLAN:)'
  summary: '(?-i:This session is being continued|Here is a summary of the conversation to date:)'
  hook_output: '(?-i:(?:Stop|SubagentStop|PreToolUse|PostToolUse|UserPromptSubmit|SessionStart|TeammateIdle|TaskCompleted)(?::\S+)? hook (?:feedback|additional context|blocking error|success):)|<hook_prompt\b'
  injected_context: '# AGENTS\.md instructions|<(?:environment_context|recommended_plugins|user_instructions|(?-i:INSTRUCTIONS)|skill|goal_context|session_context)>|<codex_internal_context\b'
  housekeeping: '(?-i:Continue where you left off\.|Pre-compaction memory flush|(?:Wake up, my friend!|Tool loaded\.)\z)'
  session_reset: '(?s)(?:\[Startup context.*?\n)?A new session was started via /new or /reset'
