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
  pi_skill: '(?s)<skill name=.*?</skill>'
  openclaw_stamp: '\[(?:Mon|Tue|Wed|Thu|Fri|Sat|Sun) \d{4}-\d\d-\d\d \d\d:\d\d[^\]\n]*\]'
  openclaw_envelope: '\[(?:Telegram|WhatsApp|Signal|Discord|Slack|iMessage|Matrix|Teams|WebChat) [^\]\n]*\d[^\]\n]*\]'
  openclaw_events_and_info: '(?s)(?-i:System)(?: \(untrusted\))?: \[.*?\nConversation info[^\n]*\s*```json.*?\n```'
  openclaw_events: '(?-i:System)(?: \(untrusted\))?: \[[^\]\n]*\d:\d[^\]\n]*\][^\n]*(?:\n(?-i:System)(?: \(untrusted\))?:[^\n]*)*'
  openclaw_metadata: '[^\n]{1,80}(?: \(untrusted[^)\n]*\):|⟦openclaw:ctx⟧)\s*```json(?s:.*?)\n```'
  openclaw_trailing_context: '(?s)Context: ⟦openclaw:ctx⟧.*'
  openclaw_context: '[^\n]{1,80}⟦openclaw:ctx⟧(?:\n[^\n]+)*'
  openclaw_history: '(?s)(?:\[(?:Chat messages since your last reply|[^\]\n]*for context\]).*?)?\[Current message - respond to this\]'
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

# Removed wherever they match.
strip:
  openclaw_internal: '(?ms)^<<<BEGIN_OPENCLAW_INTERNAL_CONTEXT>>>.*?<<<END_OPENCLAW_INTERNAL_CONTEXT>>>'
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
  command: '<(?:command-name|command-message|bash-input|user_shell_command)>'
  command_output: '<(?:local-command-(?:stdout|stderr|caveat)|bash-stdout|bash-stderr)>'
  interruption: '\[Request interrupted by user|<turn_aborted>'
  approved_plan: '(?-i:Implement the following plan:|PLEASE IMPLEMENT THIS PLAN:)'
  summary: '(?-i:This session is being continued|Here is a summary of the conversation to date:)'
  hook_output: '(?-i:Stop hook feedback:)|<hook_prompt\b'
  injected_context: '# AGENTS\.md instructions|<(?:environment_context|recommended_plugins|user_instructions|(?-i:INSTRUCTIONS)|skill|goal_context)>|<codex_internal_context\b'
  housekeeping: '(?-i:Continue where you left off\.|Pre-compaction memory flush|Wake up, my friend!\z)'
  session_reset: '(?s)(?:\[Startup context.*?\n)?A new session was started via /new or /reset'
