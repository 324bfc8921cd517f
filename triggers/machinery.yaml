# Tells a person's words from other user-role text. A workspace's own triggers/machinery.yaml adds to these rules.
format: 1

# Removed wherever they match. Text with nothing left is machinery.
strip:
  router_header: '\A(?-i:\[DATA\b[^\]\n]*\]|DATA:[^\n]*\n)'
  system_reminder: '(?ms)^<system-reminder>.*?</system-reminder>'

# Text that starts with one of these, once stripped, is machinery.
markers:
  worker_result: '<task-notification>|<agent-notification>|<teammate-message|\[System Message\]'
  heartbeat: 'Read HEARTBEAT\.md|\[OpenClaw heartbeat poll\]'
  scheduled_job: '\[cron:'
