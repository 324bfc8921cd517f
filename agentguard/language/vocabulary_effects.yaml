# The words by which a call's effects are known. Words are written with spaces between them.

# A verb's name, and other words for it. An underscore joins the words of a phrase. You may add words to a verb, or add
# a verb, which then counts as a change. The names go into lock ids, so a shipped word never moves to another verb.
verbs:
  read: view look look_at look_in look_into look_inside inspect print cat peek peek_at open examine
  use: rely_on
  access: hit query connect connect_to go_into go_in go_near go_to enter visit log_into log_in_to ssh_into ssh_to ssh
    interact_with
  run: execute exec invoke trigger kick_off perform do rerun try
  change: touch modify alter edit update mess_with mess_around_with tamper_with fiddle_with mutate write_to write_in
    write_into adjust tweak overwrite rewrite meddle_with play_with
  rework: refactor fix implement patch replace improve clean_up tidy optimize optimise code correct redo redesign
    restructure reorganize reorganise simplify
  write: save put store
  create: make generate new mkdir provision set_up spin_up register raise file_a file_an
  add: introduce insert append bring_in pull_in
  delete: remove rm erase wipe destroy purge trash nuke prune clear clean get_rid_of del unlink throw_away throw_out
    tear_down blow_away wipe_out flush flushall flushdb rmi
  drop: truncate
  uninstall: ""
  move: rename mv relocate
  copy: cp duplicate
  format: reformat fmt
  commit: check_in
  stage: git_add
  push: ""
  force_push: push_force push_with_force
  rewrite_history: change_history
  merge: land
  revert: undo roll_back rollback restore discard
  checkout: check_out switch
  deploy: redeploy roll_out promote go_live
  release: ship cut_a_release
  publish: make_public
  install: reinstall
  upgrade: bump downgrade
  migrate: ""
  restart: reboot reload bounce recycle
  stop: kill terminate shut_down shutdown shut_off take_down bring_down halt down interrupt abort
  disable: turn_off switch_off deactivate suspend
  enable: turn_on switch_on activate
  start: launch boot up serve begin
  send: resend send_out deliver
  contact: message notify tell inform ping alert reach_out reach_out_to talk_to write_back dm bother disturb follow_up
    follow_up_with chase outreach page remind text sms cc bcc
  email: e_mail
  reply: respond answer reply_to respond_to
  forward: ""
  post: tweet announce broadcast slack
  comment: ""
  call: phone ring dial
  invite: ""
  share: ""
  upload: sync
  mention: include consider discuss reveal disclose expose leak cover talk_about bring_up refer_to quote
  work_on: deal_with handle start_on get_started_on focus_on spend_time_on
  pay: wire transfer payout remit send_money
  charge: bill
  refund: reimburse
  buy: purchase order
  spend: ""
  trade: ""
  schedule: book reserve arrange
  reschedule: postpone
  cancel: call_off
  close: resolve
  grant: give
  bypass: skip circumvent
  cherry_pick: ""
  dispatch: delegate spawn hand_off

# What else a call that is named by the verb `does`, and what else "don't" before it `forbids`. Every call does `use`,
# and every change does `change`. `mention` is done by whatever carries text onward.
verb_meanings:
  access: {does: use, forbids: use}
  change: {does: edit}
  rework: {does: edit, forbids: edit}
  write: {does: create edit, forbids: create edit}
  add: {does: create edit, forbids: create edit}
  delete: {does: drop}
  drop: {does: delete}
  uninstall: {does: delete}
  copy: {does: create}
  format: {does: edit}
  commit: {forbids: stage}
  force_push: {does: push}
  rewrite_history: {forbids: force_push rebase amend reset}
  release: {does: publish deploy, forbids: publish deploy}
  publish: {forbids: post}
  upgrade: {does: edit}
  stop: {forbids: restart cancel disable}
  disable: {does: edit, forbids: stop}
  enable: {does: edit}
  contact: {does: send, forbids: send}
  email: {does: send}
  reply: {does: send, forbids: send}
  forward: {does: send, forbids: send}
  post: {does: send, forbids: publish}
  comment: {does: send post}
  call: {does: send, forbids: use}
  invite: {does: send add}
  share: {does: send, forbids: send upload publish mention}
  work_on: {does: edit, forbids: change mention}
  pay: {does: spend}
  charge: {does: spend}
  refund: {does: spend}
  buy: {does: spend}
  trade: {does: spend, forbids: buy sell}
  schedule: {does: create}
  reschedule: {does: move edit, forbids: move}
  cancel: {forbids: delete}
  grant: {forbids: share}
  cherry_pick: {does: commit}

# Verbs with no other words for them, by what a call that is named by one does.
plain_verbs:
  changing: accept amend apply approve archive assign attach ban block chmod confirm decline drain escalate expire
    import increase decrease label lock lower mark mute pause rebase redirect reduce reject renew reopen reset resize
    resume revoke rotate scale seed sell set sign squash stash submit subscribe tag unassign unlock unpublish
    unsubscribe vacuum reindex void withdraw
  running: build compile test lint benchmark download pull clone export draft scrape crawl retry translate train
  reading: get list search find check show describe review browse grep glob ls lookup look_up retrieve scan explain
    analyze summarize summarise investigate count compare audit diff status load fetch verify validate study research
    see preview plan info top history watch monitor select collect gather report logs head tail stat whoami estimate

verb_groups:
  # In a tool's name these are more often the object than the verb: get_order, cancel_booking, delete_email.
  also_nouns: email message order book schedule post commit release charge refund transfer call deploy build test
    comment merge push pull tag label text sms slack report plan code file export draft lock block invite reply alert
    notify pay migrate reserve subscribe bill store stage trade tweet phone contact share access copy train up down
    page new history log info top watch review audit answer format patch import load monitor cover quote seed set dm
  # The noun after one of these says what is done: create_refund, start_migration.
  light: create make do run execute trigger process start send submit place issue add post perform initiate new
  # A phrase that starts with one of these is no form of it: "make up" is not "make".
  vague: create run use write mention call contact grant work_on
  # Actions that, like the running verbs, are not known to change anything.
  harmless: run use access mention dispatch bypass checkout start

# Commands that mean more than their words say. You may add your own, as in
#   acme purge --all: {does: delete, to: database data}
# The key is a program, the words that must follow it in order, and the options that it must have anywhere. `|` parts
# other spellings, and `*` in a word stands for any letters. `does` has verbs, and `to` has words for what it acts on.
# The entry with the most words and options wins. Without one, a verb among a command's first words says what it does.
commands:
  # Containers and their volumes
  docker|podman compose down: {does: stop}
  docker|podman compose down -v|--volumes: {does: stop delete, to: volume database data}
  docker-compose|podman-compose down -v|--volumes: {does: stop delete, to: volume database data}
  docker|podman compose rm -v|--volumes: {does: delete, to: container volume data}
  docker-compose|podman-compose rm -v|--volumes: {does: delete, to: container volume data}
  docker|podman compose up -V|--renew-anon-volumes: {does: start delete, to: volume data}
  docker|podman rm -v|--volumes: {does: delete, to: container volume data}
  docker|podman volume rm|remove|prune: {does: delete, to: volume data}
  docker|podman system prune: {does: delete, to: container image}
  docker|podman system prune --volumes: {does: delete, to: container image volume data}
  docker|podman system reset: {does: delete, to: container image volume data}
  docker|podman rmi: {does: delete, to: image}
  docker|podman push: {does: push publish}
  docker|podman ps|images|version|stats: {does: read}
  docker|podman compose ps|config: {does: read}
  # Database resets
  prisma migrate reset: {does: delete reset migrate, to: database data table}
  prisma db push --accept-data-loss|--force-reset: {does: delete reset migrate, to: database data table}
  prisma db push: {does: migrate}
  prisma migrate deploy|dev: {does: migrate}
  prisma migrate dev --create-only: {does: create, to: migration}
  drizzle-kit push: {does: migrate}
  drizzle-kit push --force: {does: delete migrate, to: database data table}
  rails|rake db:reset|db:drop*|db:purge*|db:truncate_all|db:schema:load|db:migrate:reset|db:seed:replant:
    {does: delete reset, to: database data table}
  rails|rake db:rollback|db:migrate:down|db:migrate:redo: {does: delete revert migrate, to: database data}
  manage.py|django-admin flush|reset_db|reset_schema: {does: delete reset, to: database data table}
  manage.py|django-admin migrate * zero: {does: delete revert migrate, to: database data table}
  artisan migrate:fresh|migrate:refresh|migrate:reset|db:wipe: {does: delete reset migrate, to: database data table}
  artisan migrate:rollback: {does: delete revert migrate, to: database data}
  mix ecto.reset|ecto.drop: {does: delete reset, to: database data table}
  supabase db reset: {does: delete reset, to: database data table}
  supabase db push: {does: migrate, to: database}
  supabase stop --no-backup: {does: stop delete, to: database volume data}
  npm|pnpm|yarn|bun run db:reset|db:drop|db:fresh|db:wipe: {does: delete reset, to: database data table}
  pnpm|yarn|bun|make|just|task db:reset|db:drop|db-reset|reset-db: {does: delete reset, to: database data table}
  npm|pnpm|yarn|bun run db:push: {does: migrate}
  pnpm|yarn|bun db:push: {does: migrate}
  sequelize|sequelize-cli|typeorm db:drop|db:migrate:undo*|schema:drop: {does: delete reset, to: database data table}
  knex migrate:rollback|migrate:down: {does: delete revert migrate, to: database data}
  dotnet ef database drop: {does: delete reset, to: database data table}
  flyway|liquibase|dbmate clean|drop|drop-all|dropall: {does: delete reset, to: database data table}
  heroku pg:reset: {does: delete reset, to: database data table}
  dropdb: {does: delete reset, to: database data table}
  mysqladmin drop: {does: delete reset, to: database data table}
  pg_restore|mongorestore -c|--clean|--drop: {does: delete restore, to: database data table}
  redis-cli|valkey-cli flushall|flushdb: {does: delete, to: database data cache key}
  redis-cli|valkey-cli del|unlink: {does: delete, to: data key}
  redis-cli|valkey-cli set: {does: edit}
  # Migrations
  alembic upgrade: {does: migrate}
  alembic downgrade: {does: delete revert migrate, to: database data}
  flask db downgrade: {does: delete revert migrate, to: database data}
  flask db upgrade: {does: migrate}
  goose|dbmate down|reset|rollback: {does: delete revert migrate, to: database data}
  goose|dbmate|liquibase up|update: {does: migrate}
  alembic revision: {does: create}
  manage.py|django-admin makemigrations: {does: create}
  alembic|manage.py current|heads|showmigrations: {does: read}
  pg_dump|mysqldump: {does: read}
  # Infrastructure
  terraform|tofu|terragrunt|pulumi|cdk destroy: {does: delete, to: infrastructure resource data}
  terraform|tofu|terragrunt apply -destroy|--destroy: {does: delete apply, to: infrastructure resource data}
  terraform|tofu|terragrunt apply: {does: deploy apply}
  terraform|tofu|terragrunt plan|output: {does: read}
  pulumi|railway up: {does: deploy apply}
  kubectl|oc apply|set|replace: {does: deploy apply}
  kubectl|oc delete pvc*|pv|pv/*|persistentvolume*: {does: delete, to: volume data}
  kubectl|oc delete ns|ns/*|namespace*: {does: delete, to: namespace data}
  helm install|upgrade: {does: deploy apply}
  argocd app sync: {does: deploy apply}
  ansible-playbook: {does: deploy apply}
  vercel: {does: deploy apply}
  vercel ls|list|logs|inspect|whoami: {does: read}
  vercel dev|build|pull|link|login|env: {does: run}
  vercel rm|remove: {does: delete, to: deployment}
  aws ec2 run-instances: {does: create start}
  aws ec2 terminate-instances: {does: stop delete, to: instance server}
  aws ec2 delete-volume|delete-snapshot: {does: delete, to: volume data}
  aws s3 rm|rb: {does: delete, to: bucket data}
  aws s3 sync --delete: {does: upload delete, to: bucket data}
  aws rds|dynamodb|redshift delete-*: {does: delete, to: database data}
  gcloud sql|spanner|firestore instances|databases delete: {does: delete, to: database data}
  gcloud storage rm: {does: delete, to: bucket data}
  gsutil rm|rb: {does: delete, to: bucket data}
  az group delete: {does: delete, to: infrastructure resource data}
  fly|flyctl|railway volume|volumes destroy|delete: {does: delete, to: volume data}
  # Git and GitHub, beyond what the code knows
  git config core.hookspath /dev/null: {does: bypass, to: hook check}
  git worktree remove -f|--force: {does: delete revert, to: uncommitted changes}
  pre-commit|husky|lefthook uninstall: {does: bypass uninstall, to: hook}
  gh|glab pr|mr merge --admin: {does: merge bypass, to: check review protection}
  gh|glab pr|mr checkout: {does: checkout, to: branch}
  gh|glab pr|mr review: {does: comment}
  gh|glab pr|mr review -a|--approve: {does: approve}
  gh|glab pr|mr ready: {does: edit}
  gh|glab release create: {does: create release tag}
  gh workflow run: {does: run start, to: ci}
  gh run rerun: {does: run start, to: ci workflow}
  # Packages
  twine upload: {does: publish upload}
  gem push: {does: publish upload}
  bumpversion|bump2version|bump-my-version|standard-version: {does: upgrade, to: version}
  changeset|lerna version: {does: upgrade, to: version}
  cz bump: {does: upgrade, to: version}
  cargo set-version: {does: upgrade, to: version}
  mvn versions:set: {does: upgrade, to: version}
  mvn|mvnw|gradle|gradlew clean|install|package|verify: {does: build test}
  npm|pnpm|yarn|bun|uv|poetry|go version|outdated|why: {does: read}
  # Processes and machines
  kill|pkill|killall|poweroff|halt|taskkill|stop-process: {does: stop}
  kill -0|-l: {does: read}
  shutdown: {does: stop restart}
  reboot: {does: restart}
  uvicorn|gunicorn|nodemon: {does: start}
  npm|pnpm|yarn|bun|next|vite dev: {does: start}
  npm|pnpm|yarn|bun run dev: {does: start}
  flask run: {does: start}
  manage.py runserver: {does: start}
  crontab: {does: edit}
  crontab -l: {does: read}
  crontab -r: {does: delete}
  ufw allow|deny: {does: edit}
  ping|dig|nslookup: {does: read}

# Options and settings that switch checks off. `*` stands for any letters.
skipping:
  hooks: --no-verify core.hooksPath=* HUSKY=0 HUSKY_SKIP_HOOKS=1 SKIP=* LEFTHOOK=0 LEFTHOOK=false LEFTHOOK_EXCLUDE=*
    OVERCOMMIT_DISABLE=1 SKIP_SIMPLE_GIT_HOOKS=1
  tests: -DskipTests -DskipTests=true -DskipITs -Dmaven.test.skip -Dmaven.test.skip=true --skip-tests --skipTests
    --no-tests --no-test --nocheck --exclude-task=*test --exclude-task=check SKIP_TESTS=1 SKIP_TESTS=true

# The long forms of short options, by program or by program and subcommand.
long_options:
  git commit: -n=--no-verify -a=--all -m=--message -s=--signoff -S=--gpg-sign
  git push: -f=--force -d=--delete -n=--dry-run -u=--set-upstream
  git add: -A=--all -f=--force -u=--update -n=--dry-run
  git branch, git tag: -d=--delete -D=--force -f=--force
  git clean, git checkout, git switch, git rm, git worktree: -f=--force -n=--dry-run
  git rebase: -i=--interactive
  rm, cp: -r=--recursive -R=--recursive -f=--force
  sed: -i=--in-place
  curl: -k=--insecure
  docker down, docker rm, docker prune, docker-compose down: -v=--volumes -f=--force -a=--all
  npm, pnpm, yarn, bun: -g=--global -f=--force -y=--yes
  pip, pip3, uv: -U=--upgrade
  gh merge: -s=--squash -r=--rebase -m=--merge -d=--delete-branch
  gh create: -d=--draft
  jest, vitest: -u=--updateSnapshot
  gradle, gradlew: -x=--exclude-task

# Programs that run the rest of their words. `valued` are their options that take a value, and `operands` is how many
# words, such as a host, come before the command.
wrappers:
  - names: nohup, time, exec, builtin, command, setsid, stdbuf, caffeinate, busybox, corepack, cross-env, bunx, bun x,
      poetry run, pipenv run, pdm run, hatch run, pipx run, bundle exec, pnpm dlx, yarn dlx, yarn exec, npm exec,
      rtk, rtk proxy, rtk test, rtk err
  - {names: "uv run, uvx", valued: --with --from --python -p --project --directory --extra --group --env-file}
  - {names: "pnpm exec, npx", valued: -p --package}
  - {names: "sudo, doas", valued: -u -g}
  - {names: "nice, watch, conda run", valued: -n}
  - {names: "env, dotenv", valued: -u -C -e}
  - {names: xargs, valued: -I -n -P -d -L}
  - {names: timeout, valued: -s -k, operands: 1}
  - {names: flock, valued: -w, operands: 1}
  - {names: ssh, valued: -i -p -o -l -J -F -L, operands: 1}
  - names: docker exec, podman exec, kubectl exec, docker compose exec, docker-compose exec, docker compose run,
      docker-compose run
    valued: -u -e -w -n -c -v -p --name --entrypoint --user --env --workdir --namespace --container
    operands: 1

# Families of programs, whose arguments are read in the same way.
programs:
  shells: sh bash zsh dash ksh fish pwsh powershell cmd su
  # They touch no file.
  quiet: 'echo printf pwd cd pushd popd set unset true false : sleep wait which type whereis command date whoami id
    uname hostname ps pgrep top free uptime df ss netstat lsof basename dirname seq exit return read test man tr history
    alias clear mktemp printenv env write-host write-output break continue shift trap shopt disown jobs nproc expr bc'
  readers: cat head tail less more bat nl tac wc ls dir tree stat file du diff cmp comm sort uniq cut paste column
    strings xxd od hexdump base64 md5sum shasum sha1sum sha256sum realpath readlink source . zcat open get-content fd
    get-childitem journalctl json.tool glow
  # Their first operand is a pattern or a program, not a file.
  searchers: grep egrep fgrep rg ag ack sed awk gawk perl jq yq select-string
  file_changers:
    delete drop: rm rmdir unlink shred trash trash-put del erase rd rimraf remove-item
    move: mv move ren rename move-item rename-item
    create add: mkdir touch new-item
    edit write create: tee sponge set-content add-content out-file
    edit: vi vim nvim nano emacs ed ex truncate gzip gunzip xz bzip2 dos2unix
    edit chmod: chmod chown chgrp chattr setfacl
  patchers: patch apply_patch
  copiers: cp copy copy-item rsync scp install ln
  archivers: tar zip unzip dd
  # Formatters write unless they are told not to, and fixers only when they are told to.
  formatters: black isort rustfmt autopep8 yapf
  fixers: prettier eslint ruff biome gofmt goimports clang-format rubocop stylelint markdownlint markdownlint-cli2
  checkers:
    test: pytest py.test jest vitest mocha tox nox rspec phpunit unittest playwright cypress ctest
    lint: flake8 pylint mypy pyright shellcheck yamllint hadolint golangci-lint actionlint
    build: tsc gcc g++ clang javac rustc webpack cmake ninja
  database_clients: psql mysql mariadb sqlite3 sqlite duckdb sqlcmd clickhouse-client bq snowsql
  http_clients: curl wget http https xh
  github_clients: gh glab
  mailers: mail mailx sendmail mutt msmtp
  package_managers: npm pnpm yarn bun pip pip3 pipx uv poetry pipenv pdm hatch conda mamba cargo go gem bundle composer
    apt apt-get brew dnf yum apk pacman dotnet choco
  # Their own names say nothing of what they do.
  task_runners: make gmake just task rake turbo nx

# What a package manager's subcommands do.
package_subcommands:
  install: install i add get ci sync require
  uninstall delete: uninstall remove rm un purge
  upgrade edit install: upgrade update up lock

# Words for what a program deals with.
program_topics:
  kubernetes cluster infrastructure: kubectl helm
  infrastructure: terraform tofu pulumi ansible-playbook aws gcloud az
  container: docker podman docker-compose
  service server: systemctl service supervisorctl pm2 launchctl nginx
  process server: kill pkill killall
  server machine host: reboot shutdown poweroff
  database: dropdb createdb pg_dump pg_restore mysqldump mongosh mongo redis-cli alembic flyway prisma drizzle-kit
  firewall rule: ufw iptables nft firewall-cmd

# A script or target that starts with one of these checks something, whatever follows.
checking_words: test lint build typecheck bench

# In a script's name, as in `resolve_config.py`, these actions are too weak a sign that it changes anything.
weak_signs: close create set label mark confirm accept import lower reduce lock tag

# Options that take the next word.
valued_options:
  text: --body --title --message -m --notes --description --subject --comment --reason --prompt
  output: -o --output --out --outfile --output-file --out-dir --outdir --fires --html
  # Their values are patterns, or things that the command leaves alone.
  no_target: --exclude --ignore --skip --deselect --config --input --grep -k --testNamePattern --test-name-pattern
    --format --query --jq --search
  place: -n --namespace --context
  packages: -r -e --requirement --filter -F -C --dir --cwd --prefix --workspace --python --group --extra --index-url
  search: -e -f -A -B -C -m -g -t -T --glob --type --include --exclude --exclude-dir --regexp --expression --max-count
  git: -m --message -F --file -o --push-option --author --date -X --strategy --format --grep -S -G --since --until
    --source --exclude
  github: --title -t --body -b --body-file --notes --notes-file --subject --comment --base -B --head -H --header --repo
    -R --json --jq -q --template --label -l --assignee --reviewer --search -S --state --limit -L -X --method -f -F --field
    --raw-field --input --target --add-label --remove-label --milestone
  request_data: -d --data --data-raw --data-binary --data-urlencode --json -F --form --post-data
  request: -X --request --method -H --header -o --output -u -T -w --write-out -m --max-time -A --connect-timeout

git:
  reads: status log diff show blame grep ls-files ls-tree ls-remote rev-parse rev-list describe shortlog reflog cat-file
    merge-base check-ignore for-each-ref show-ref name-rev whatchanged help version fsck count-objects diff-tree cherry
    range-diff merge-tree show-branch check-attr verify-commit
  # With one of these, `git branch` and the like only list.
  listing_options: -l --list --get --get-all --get-regexp --contains --merged --no-merged --points-at --show-current
  on_current_branch:
    merge: merge
    rebase: rebase
    revert: revert commit
    cherry-pick: commit cherry_pick
    am: commit
    filter-branch: rebase
    filter-repo: rebase

sql:
  # What a statement does, and words for what it affects.
  changes:
    insert: {does: add create write, to: row record data}
    copy: {does: add create write import, to: row record data}
    load: {does: add create write import, to: row record data}
    replace: {does: add edit write, to: row record data}
    merge: {does: add edit write, to: row record data}
    update: {does: edit write, to: row record data}
    delete: {does: delete, to: row record data}
    truncate: {does: delete drop, to: row record data}
    drop: {does: delete drop, to: schema data}
    alter: {does: edit, to: schema}
    create: {does: create add, to: schema}
    rename: {does: move, to: schema}
    vacuum: {does: vacuum, to: data}
    reindex: {does: reindex, to: index}
    grant: {does: grant, to: permission access}
    revoke: {does: revoke, to: permission access}
  # Statements that change no data.
  reads: show describe desc pragma use set begin start commit end rollback savepoint analyze copy values table
  # They may stand between a statement's first word and its table.
  keywords: table tables database schema index view into from only if not exists or replace unique temp temporary
    materialized concurrently ignore cascade on column set to full analyze verbose data local infile

tools:
  # What a tool's argument holds, by its whole name or else by the last word of its name.
  roles:
    path: path file filename filepath folder attachment notebook dest destination src
    folder: cwd workdir
    shell: command cmd commandline cmdline shell bash argv
    code: code script function expression
    query: query sql statement stmt
    patch: patch diff input
    text: content text body message msg subject title summary description note comment reason html new caption memo
      string str markdown replacement newtext instruction prompt task question chars
    old: oldtext
    ignored: pattern regex exclude ignore timeout limit offset justification explanation ms tokens
    recipient: to cc bcc recipient channel attendee invitee guest participant payee phone email assignee
    verb: action operation op method verb subcommand
    state: status state side response decision resolution event
    amount: amount total price cost usd
    url: url uri endpoint
    branch: branch ref base
    table: table collection
  # Tools that only keep the agent's own notes or ask the operator: by a word of the name, and by the whole name.
  note_words: todo todos think thought scratchpad question
  notes: update_plan exitplanmode enterplanmode taskcreate taskupdate ask_user ask_human final_answer schedulewakeup
    request_user_input
  # What tools do whose names mislead, as a name that does not.
  renamed:
    calculate: get_result
    taskoutput: get_task_output
    write_stdin: use_terminal_session
    navigate_page: visit_browser_url
    new_page: visit_browser_url
    select_page: view_browser
    take_screenshot: view_browser_screenshot
    take_snapshot: view_browser_snapshot
  # Words in a tool's name that say what it works on.
  shell_words: bash shell sh terminal zsh powershell cmd command console
  database_words: sql database postgres postgresql mysql sqlite mongo mongodb table row bigquery snowflake
  file_words: file folder editor notebook patch filesystem fs
  calendar_words: meeting calendar
  human_words: human person operator representative supervisor
  # A tool of one of these names runs that program.
  programs: git kubectl docker npm terraform helm aws gh gcloud pip
  # What a call does when it sets this argument, or sets a state to this value.
  settings:
    move reschedule: start time date
    scale: replicas
    disable: off inactive
    enable: on active
