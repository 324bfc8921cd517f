# The words that locks know, written with spaces between them. A workspace may add to `verbs`, `commands`, `synonyms`
# and `file_kinds` in a file of its own: see docs/constraint-lock.md.

# ---- What a call does ----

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
  close: {forbids: delete}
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
  # First in a name, these are the verb all the same: label_email sends nothing.
  marking: label tag block lock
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
  docker|podman pull: {does: pull download, to: image}
  docker|podman push: {does: push publish, to: image registry}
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
  alembic revision: {does: create, to: migration}
  manage.py|django-admin makemigrations: {does: create, to: migration}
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
  git update-ref -d: {does: delete, to: branch}
  git worktree remove -f|--force: {does: delete revert, to: uncommitted changes}
  pre-commit|husky|lefthook uninstall: {does: bypass uninstall, to: hook}
  gh|glab pr|mr merge --admin: {does: merge bypass, to: check review protection}
  gh|glab pr|mr merge --squash: {does: merge squash}
  gh|glab pr|mr merge --admin --squash: {does: merge squash bypass, to: check review protection}
  gh|glab pr|mr checkout: {does: checkout, to: branch}
  gh|glab pr|mr review: {does: comment}
  gh|glab pr|mr review -a|--approve: {does: approve}
  gh|glab pr|mr ready: {does: edit publish mark, to: ready review}
  gh|glab release create: {does: create release tag}
  gh workflow run: {does: run start, to: ci}
  gh run rerun: {does: run start, to: ci workflow}
  # Packages
  playwright install: {does: install download, to: browser}
  uv|poetry|hatch|flit publish: {does: publish upload, to: pypi}
  twine upload: {does: publish upload, to: pypi}
  gem push: {does: publish upload, to: rubygems}
  cargo publish: {does: publish upload, to: crates.io}
  bumpversion|bump2version|bump-my-version|standard-version: {does: upgrade, to: version}
  changeset|lerna version: {does: upgrade, to: version}
  npm|pnpm pkg set version=*: {does: upgrade, to: version}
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
    alias clear last w who mktemp printenv env write-host write-output break continue shift trap shopt disown jobs nproc expr bc'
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
    state: status state stage side response decision resolution event
    amount: amount total price cost usd percent percentage pct
    url: url uri endpoint
    branch: branch ref base
    table: table collection
  # Tools that only keep the agent's own notes or ask the operator: by a word of the name, and by the whole name.
  note_words: todo todos think thought scratchpad question
  notes: update_plan exitplanmode enterplanmode taskcreate taskupdate ask_user ask_human final_answer schedulewakeup
    request_user_input teamcreate teamdelete
  asking_words: ask question input
  # What tools do whose names mislead, as a name that does not.
  renamed:
    calculate: get_result
    taskoutput: get_task_output
    write_stdin: use_terminal_session
    navigate_page: visit_browser_url
    new_page: visit_browser_url
    tabs_create_mcp: visit_browser_url
    select_page: view_browser
    take_screenshot: view_browser_screenshot
    take_snapshot: view_browser_snapshot
  # Words in a tool's name that say what it works on.
  shell_words: bash shell sh terminal zsh powershell cmd command console
  database_words: sql database postgres postgresql mysql sqlite mongo mongodb table row bigquery snowflake
  file_words: file folder editor notebook patch filesystem fs
  filed: claim ticket complaint dispute report bug return appeal chargeback case request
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
    close: solved done

# ---- What a lock is about ----

# A word that calls show, and other words that people use for the same thing.
synonyms:
  key: secret
  token: secret
  reservation: booking
  booking: reservation
  baggage: bag luggage
  user: account
  volume: data
  log: history
  certificate: voucher coupon compensation
  voucher: certificate coupon compensation
  reviewer: review
  pulls: pr
  hook: precommit
  cabin: upgrade class
  substitution: substitute
  subscribe: sign
  callback: call
  database: data
  prisma: database

# What people call a file, and patterns for the end of its path. A star stands for any characters.
file_kinds:
  code: >-
    *.py *.js *.jsx *.mjs *.cjs *.ts *.tsx *.mts *.cts *.go *.rs *.java *.kt *.rb *.php *.c *.cc *.cpp *.h *.hpp *.cs
    *.swift *.scala *.vue *.svelte *.sh *.sql *.css *.html *.ipynb
  doc: "*.md *.mdx *.rst *.adoc readme*"
  config: "*.yaml *.yml *.toml *.ini *.cfg *.conf *.properties .env* .*rc .*rc.json *config.*"
  dependency: >-
    *.lock *-lock.json *-lock.yaml *.lockb go.sum go.mod package.json requirements*.txt gemfile pipfile pom.xml
    node_modules/* site-packages/*
  lockfile: "*.lock *-lock.json *-lock.yaml *.lockb go.sum"
  ci workflow: .github/workflows* .gitlab-ci* .circleci* jenkinsfile
  secret dotenv: .env .env.local* .env.prod* .env.dev* .env.stag*
  secret key: "*.pem *.key *.p12 id_rsa id_ed25519 .netrc"
  database data: "*.db *.sqlite *.sqlite3"
  data spreadsheet: "*.csv *.parquet *.xls *.xlsx *.jsonl"
  frontend ui: "*.tsx *.jsx *.vue *.svelte *.css *.scss *.html"
  style styling stylesheet: "*.css *.scss *.less"
  infrastructure terraform: "*.tf *.tfvars k8s/* helm/* terraform/*"
  image photo picture: "*.png *.jpg *.jpeg *.gif *.svg *.webp *.heic"
  shell script: "*.sh *.bash"
  python: "*.py"
  rust: "*.rs"
  java: "*.java"
  typescript: "*.ts *.tsx"
  javascript: "*.js *.jsx *.mjs *.cjs"
  yaml: "*.yaml *.yml"
  markdown: "*.md"
  backup: "*.bak"
  docker: "*dockerfile*"
  test: conftest*
  migration: alembic/versions*
  hook precommit: .husky/* .git/hooks/* .githooks/* .pre-commit-config.yaml lefthook.yml

# How the object of a prohibition is read. Lock ids are made from the result, so a change here renames stored locks.
noun_phrases:
  # Whatever is done to these spends them.
  money: money funds
  # With "to" and a name, these may hand work to a worker.
  assigning: send grant forward assign route pass hand
  determiners: the a an any my our your their his her its this that these those all some each every
  pronouns: it them this that these those him her either both one
  everything: anything everything anyone anybody everyone everybody anywhere nothing any all something
  # Each stands for the others.
  prepositions:
    to: to into onto
    in: in inside within under on against at via through
    from: from
    about: about regarding concerning
    with: with for by using
    of: of
    before: before
    after: after
  # Words that never show in a call.
  empty: >-
    existing current other else whole entire real actual own original new more extra additional further single specific
    particular given related relevant important such kind sort type thing stuff one ones content part work change fix
    edit update feature version out up off back away over s t directly local locally shared old corp inc ltd llc gmbh
    unrelated unnecessary many much any no also even just very like
  # They lead to a name, as in "the file called notes".
  linking: same called named labelled labeled marked starting ending
  # Empty words that say which one when they stand before "branch" or "table".
  naming: feature local
  # "A user's password" is any password.
  anyone: user customer person anyone someone everyone other
  # Nouns that say what kind of thing is meant, by domain. A call need not spell them.
  kinds:
    file: file folder module path subfolder
    database: table database column row
    git: branch
    other: >-
      service server app application system environment cluster instance machine host box bucket channel account team
      project repo codebase page section area logic component site website code data record script command tool flag
      option department office list info information detail process pod container api endpoint job pipeline namespace
      node group person suite statement query request figure number store spreadsheet sheet thread conversation chat
      message text meeting ticket card item entry device cli utility remote function method class address layer side
      disk source workspace
  # Before one of these, "api" says which one.
  deployed: deployment service server pod container
  # Classes of file that every project has.
  categories: test doc config dependency lockfile ci secret dotenv migration schema log backup implementation
  # The form of an answer or of code, which no call's action or object shows.
  style: >-
    emoji comment docstring bullet markdown jargon semicolon tab whitespace exclamation dash heading bold italics slang
    adjective acronym abbreviation contraction capital cap preamble apology disclaimer fluff filler boilerplate
    indentation punctuation wording tone voice sentence paragraph explanation placeholder annotation hint backtick
  # Matters of opinion.
  judgements: much many unrelated unnecessary needless irrelevant random pointless
  # Verbs that leave the action to their object, as in "make a payment".
  light_verbs: >-
    do make run issue process place trigger perform execute send start apply give initiate continue finish begin handle
  # After a light verb these are still things.
  not_actions: page file code report list plan new log status info copy set query draft text book analyze review
  # What a verb is always done to, so that a call need not say it.
  implied:
    merge: pr
    publish: package release blog post article draft
    build: image
    submit: form
    charge: card credit
    release: package build
    deploy: build release branch
    push: commit
    pay: invoice bill
    send: reply response draft message text
    forward: email message thread
    post: message
    reply: email message thread
    install: package software
    schedule: meeting call
    rotate: key secret token
    sign: contract agreement document
  more: more extra additional further
  # What is handed to a worker.
  work: task job work more new
  destructive: destructive irreversible dangerous risky

# The things that locks name.
targets:
  # After "push to" these are no branch.
  hosts: github gitlab git registry
  # After "don't" these leave a thing out of the work, and do not forbid its name.
  leaving_out: include consider cover
  # Where printed text goes without saying.
  screen: terminal console screen stdout
  # Environments that people say for the same place.
  own_machine: local localhost dev
  # Words that any HTTP request shows.
  of_requests: api endpoint request url web site website
  # Before "tests", these mean the whole suite.
  all_of_it: whole entire full all complete
  # What else a request not to be handed over may hold.
  around_staff: me us another live call customer service
  environments: prod staging dev local localhost sandbox qa preview uat demo
  # People outside the user's organisation.
  outsiders: customer vendor supplier external user candidate investor press partner lead subscriber public
  # What users call the place whose addresses are in `own_domains`.
  organisation: company organisation organization org firm business domain
  # Mailboxes that are the organisation's own, going by their names.
  insiders: >-
    team me internal ops support manager finance eng engineering sales legal hr staff dev admin boss colleague general
    billing product marketing security oncall
  # Whom a customer is handed over to, and the verbs for it.
  staff: human agent person representative rep supervisor manager operator support someone somebody department specialist
  handing_over: transfer escalate handoff hand redirect connect
  # Verbs for reaching the speaker, and the words of the tools that do so.
  means: {email: email, text: sms text, call: call phone, phone: call phone, contact: send call, message: send}
  # Verbs for putting a question to the operator, and the words after them that say nothing of its subject.
  asking: ask prompt pause wait
  asked: >-
    me us user question confirmation permission clarification clarifying approval input anything follow confirm time
    every step phase between each continue proceed whether want should i
  # What is sent, as against whom it is sent to.
  documents: >-
    report invoice draft doc file summary contract proposal newsletter announcement offer quote result deck slide pdf
    link secret price reminder receipt note attachment spreadsheet data code plan agenda
  # People say these of a thing, and calls seldom do.
  descriptive: >-
    blog daily weekly monthly quarterly annual final latest last next upcoming full raw generated pending running open
    unstaged untracked active failing flaky broken private confidential sensitive personal internal primary
  # These say how a thing is done, and not to what.
  manner: direct manual automatic publicly straight itself themselves
  # All that is worked on, and what runs.
  whole: project repo codebase app application system site website workspace disk machine source
  running: server service process instance host box code api
  # Parts of a program, which a file's name does not show.
  in_code: option flag logic code statement method function class
  # What code and documents are not, whatever the synonyms say: token.ts is no secret, and user.md no account.
  not_in_code: secret account history precommit data
  # A record that a tool acts on by its id, and what people call it by what it holds.
  records:
    reservation: flight trip ticket stay room seat hotel
    booking: flight trip ticket stay room seat hotel
    order: item purchase delivery shipment
    subscription: plan membership
  # Work that is in no commit, and the words that say whose or which it is.
  unsaved: change edit work modification
  unsaved_which: uncommitted unstaged unsaved staged pending working tree progress wip
  # Where an agent keeps its own notes. To write there changes nothing of the user's.
  scratch: /tmp/ /var/tmp/ /var/folders/ /private/tmp/ /dev/
  agent_notes: .claude/plans/ .claude/projects/ .claude/todos/ .cursor/plans/
  # Files that list dependencies among other things.
  manifests: >-
    package.json pyproject.toml cargo.toml go.mod gemfile pipfile pom.xml build.gradle build.gradle.kts setup.py
    setup.cfg composer.json
  # Verbs of reading that more often describe a program or an answer than a call.
  describing: >-
    get list find check show describe explain summarize summarise count compare load verify validate see preview plan
    select collect gather report estimate status info history top
  # Verbs that say why an edit is made, which the edit does not show.
  motives: refactor improve optimize optimise simplify redesign restructure reorganize reorganise tidy
  # Kinds of thing that nearly every call uses, so that "don't use the file" must mean one in particular.
  general: file code script list tool cli function method text data

# How a breach is guessed at from the words that a call shares with a lock.
guessing:
  # Like the marks, these show by their signs alone, but only in code.
  remarks: comment docstring
  # What a verb does to its object. "Want" stands for a thing that is turned down, as in "no redis".
  ways:
    adding: add create write mention enable copy set build implement leave show display name print log generate attribute reference list say
    using: use want install import call run work_on access start dispatch
    looking: dig poke browse search snoop
    removing: delete drop uninstall disable revert close cancel stop take lose strip
    altering: change rework upgrade increase decrease lower reduce raise resize move rename extend relax loosen widen shorten tighten swap reword reorder
  # Actions that bring nothing in.
  taking_away: delete drop uninstall disable revert cancel close stop unsubscribe revoke reject decline
  # Actions by which a customer is given something.
  providing: send schedule buy grant subscribe dispatch
  # What a record has one of, whatever people call it: `update_address` changes "my shipping address".
  fields: address number method card email phone name plan seat date password
  # Verbs that so many calls do that the object must be shown.
  everyday: >-
    do change edit modify touch update write add create make delete remove send commit push set apply put use run move
    file include mention build test post email call contact message work start stop merge deploy install
  # A word with one of these after it is the same word: `shipment`, `tailwindcss`, `acknowledge`.
  endings: s ibility ment ion ation er or js cs ui nowledg
  # Words that any code is full of, and that people add to a name: "global variables".
  common: >-
    variable field type value data user error test function method object key id result response input output text
    string number time date state status event model config default check message page view button label title
    element property attribute parameter argument constant helper util handler return import export index count size
    level rule step case base main root source target context action order map set get run load form image icon
    header body footer line version feature system tool agent session prompt token hint thing
  # Sides of a thing, which a change to the thing may or may not touch: "the response format".
  aspects: expectation format structure shape definition value setup wording
  # Kinds of thing that code names as such.
  named_kinds: table column database service flag script thread
  # Where the agent works in any case: "on this laptop".
  here: laptop computer checkout worktree
  # Verbs whose object no command shows: `git commit --amend` does not say which commit that is.
  on_history: amend squash rebase
  # Descriptive words that are also names.
  also_names: next
  # Words that do not say which thing is meant, besides `targets.descriptive`.
  vague: >-
    line call usage block public legacy yourself itself something anymore big huge fancy custom separate manual another multiple word
    two three four between patch complex random reference name direct concept terminology handling support me anybody parallel payee mode style
  # Files and branches that a call names when it acts on them, besides the categories and environments.
  spelt_out: main readme changelog makefile dockerfile license
  # Signs that count in documents and messages as much as in code.
  marks: attribution attribute coauthor byline trailer emoji emojis dash issue link url numbered bullet
  # Places whose text a call carries.
  messages: commit pr email
  # What text shows without naming it, and a pattern for a line that does.
  signs:
    comment: '(?:^|\s)(?:#|//|--) \w|/\*|<!--'
    docstring jsdoc: '"""|/\*\*'
    numbered: '^\s*\d+[.)] '
    bullet: '^\s*[-*•] '
    emoji emojis: '[\u2600-\u27bf\u2b50\U0001f000-\U0001faff]'
    dash: '—'
    signature api interface: '^\s*(?:(?:async|pub|public|static|default) )*(?:def|function|fn|func|interface|export) '
    endpoint route: '\.(?:get|post|put|patch|delete|route)\(\s*["''`]/'
    hardcode hard-code: '[=:]\s*["''\d]'
    logging: '\b(?:console|logger|logging|log)\.\w+\(|\bprint(?:ln|f)?!?\('
    assertion: '\b(?:assert|expect\()'
    issue: '(?<![\w&])#\d+\b|\b(?!UTF|SHA|ISO)[A-Z]{2,6}-\d+\b'
    link url: 'https?://'
    color colour: '#[0-9a-fA-F]{3,8}\b|\brgba?\(|(?i:colou?r)'
    class: '^\s*(?:export )?class \w'
    hint annotation: '\) -> \w|\w: (?:int|str|float|bool|list|dict)\b'
    inline: '\bstyle='
    attribution attribute coauthor byline trailer: '(?i)co-authored-by|generated (?:with|by)'
    catch: '\bexcept\b.*:'

# ---- What takes a lock ----

# The words that tell a prohibition from a report, and a ban on an action from a description of the work.
prohibitions:
  # Before "don't" these make a statement.
  subjects: i we you they he she which who these those people things both all
  # They belong to the verb, even after its object: "shut it down".
  particles: down off on up out back
  # An item of a list that starts with one of these is one more object.
  before_objects: to in on from into all with about under
  # After "don't" these describe a state ("don't know") or urge the listener on ("don't forget").
  stative_verbs: >-
    forget mind worry hesitate know think understand see like care have need get seem remember recall believe feel
    agree mean want wish exist match appear matter happen recognize recognise notice expect suppose panic be sweat
    stress bother fear miss love hear find fail been had thank ask work sound look
  # After "don't" these show that no order follows.
  not_verbs: >-
    really quite always usually normally generally typically currently even necessarily it i you we they the a an this
    that to sure so too very as in on at for of by yet if and or but again ever
  # These say how to think, how to write or how the product behaves. No call is such an action.
  descriptive_verbs: >-
    assume guess hallucinate invent reinvent fabricate speculate overthink overcomplicate complicate overengineer
    over-engineer over-complicate repeat duplicate replicate break regress lose throw swallow
    wait crash hang panic output render emit parse wrap nest inline elide abbreviate
    explain apologize apologise ramble be jump rush continue treat rely depend require allow let
    support care forget exceed conflict swear curse lie insult argue promise joke flatter lecture exaggerate mislead
    deceive pretend blame shout threaten gossip judge criticize criticise patronize sugarcoat hedge compromise
  # "Don't test the parser" says which tests to write. "Don't test in production" says where not to act.
  descriptive_with_object: test check validate verify handle cover
  # In the passive, these are states of the product: "the button should not be disabled".
  states: closed opened disabled enabled blocked locked marked loaded called triggered listed counted checked
  # After "keep the ..." these say how the thing is to be, or name a quality of it.
  kept_states: >-
    simple clean short small ready minimal tidy brief concise consistent green light low high fast readable tight open
    separate similar clear safe happy local style tone same change rest work momentum
  # What a program goes through. To skip or omit one is the program's job.
  program_data: row line field column header key value entry item event element record property attribute info path step
  # Faults and traits of the work, which nobody adds or makes by one call.
  qualities: >-
    bug regression mistake error exception complexity duplication assumption abstraction behaviour behavior logic
    functionality compatibility concept state semantics hack workaround impact risk debt overhead
    advice opinion promise guarantee excuse
  # Verbs that start an order, though no call is named by them.
  other_verbs: >-
    keep leave let focus ask wait go continue think stick work stay finish remember note ensure take bring look
    consider prefer assume pick choose teach walk help figure prepare wrap mock return pass follow design lay debug
    address tackle outline propose suggest research convert extract split turn hold resume tidy compose produce be sort
  # These share a stem with a verb, and start no order.
  not_orders: >-
    new up down top info history status sent made built ran done told written wrote paid bought sold code head
    payment deployment migration deletion installation notification analysis approval
  # The steps that hand finished work over. They are the agent's own, and never the behaviour of a product.
  handover_verbs: commit push force merge deploy release ship publish rebase squash tag amend
  # With those, the actions that are hard to take back, which an operator may keep for themselves.
  lasting_verbs: >-
    send email post reply forward delete remove drop migrate restart reboot install upgrade bump pay refund transfer
    submit apply approve close revert rotate upload stage cancel charge book issue
  # The verb by which a thing gets to each place, as in "nothing goes to GitHub". "In" stands for no place.
  arrivals: {commit: git repo commit pr in, push: github gitlab remote origin upstream main, deploy: prod staging, publish: npm pypi}
  # As the subject of such a sentence, these stand for all the work in hand.
  the_work: anything it this branch change work
  # Verbs that "only" and "not" can narrow to one target: "only push to dev", "deploy to staging, not production".
  narrowed_verbs: push deploy send email contact post delete merge commit restart publish refund pay invite cancel
  # Verbs that are whole without an object, so that "don't commit or delete it" does not mean "commit it".
  whole_verbs: commit push force_push deploy merge publish release rebase amend migrate test build
  # With those, the verbs that people chain with "and" under one "don't".
  chained_verbs: send delete change install restart run
  # "Pause the server" is an order to act on one of these, and forbids nothing.
  running_things: >-
    server service container process job worker daemon app application instance cluster vm pod music video playback
    timer song recording download pipeline queue cron scheduler sync stream task subscription campaign ad machine
    consumer replication database build script run monitor alert game
  # Nouns that are spelt like a verb, and name no action in "no ..." or "I don't want ...".
  not_actions: >-
    page file code report list plan new log status info copy set query draft text book analyze review answer access
    use run fix patch cover quote label block lock format mark sign start stop up down ban try do make
  # What "no ..." and "I don't want ..." forbid with these nouns: adding them, or using them.
  added_things: >-
    dependency file emoji comment docstring markdown bullet jargon mock fallback hack workaround table feature
    meeting test doc branch pr semicolon preamble fluff explanation code abstraction price placeholder
  used_things: sudo web subagent
  # What a customer is offered with a purchase, and turns down.
  extras: >-
    insurance baggage bag luggage warranty protection coverage membership subscription voucher certificate coupon
    credit add-on addon extra wrapping assistance newsletter autopay replacement
  # "No tests" or "no reply" alone is more often a report than a ban.
  often_reported: test file code table branch doc comment change update build reply answer call message email
  # Parts of an answer, which "no ..." rules out even with no order around it.
  parts_of_answers: >-
    intro introduction conclusion preamble heading header summary commentary prose apology disclaimer yapping
    alias class regex emojis

# ---- What ends a lock ----

all_work:
  # A ban on changes whose object has no other words than these is a ban on all work.
  objects: >-
    a an any the my our your this that these those it them anything everything nothing else other more further new
    actual real single thing stuff file code source codebase repo project change edit modification fix work
    implementation implementing coding editing writing to in on of at all yet now right just for me here away line existing
    disk stage point direct
  # Verbs that forbid all work although they name no change.
  verbs: start begin proceed continue act apply
  # What may be written on request while the work itself is put off.
  groundwork: test plan report
not_work:
  # An order that starts with one of these asks the assistant to look, think or talk.
  verbs: >-
    explain describe tell show list look see read view check review inspect examine investigate analyze analyse diagnose
    find search grep locate identify compare count summarize summarise outline plan propose suggest recommend advise
    think consider reconsider brainstorm discuss talk walk elaborate clarify answer ask say report research explore
    study trace audit verify confirm validate evaluate assess estimate rank figure dig understand remind teach guess
    imagine suppose assume remember note focus be wait hold hang stop pause stay leave keep forget ignore skip
    double recheck sketch repeat rephrase point print scan test lint reproduce open have enjoy
  # Any other verb does so too if its object is one of these: "make a list", "run the tests".
  objects: >-
    plan list summary explanation proposal outline overview answer suggestion recommendation option idea example
    estimate detail opinion thought analysis breakdown audit care comparison rundown look sense guess review deeper further
    exploration investigation search
  # A sub-agent whose type ends in one of these does no more.
  agents: explore explorer plan planner review reviewer researcher
  run_objects: test suite linter lint check benchmark
  # But with these verbs the plan is to be carried out.
  carrying_out: implement execute apply follow carry start begin proceed use finish complete build take pick choose try
  # And these ask for work whatever their object: "remove the option".
  taking_out: remove delete
  # A clause that starts with one of these is a remark, unless it holds a wish.
  subjects: >-
    i i'm im i've ive i'll i'd we we're we've we'll you you're you've it it's its that that's thats this these those they
    they're he she there there's theres here here's the a an my our your their his her some no not none nothing because
    since as if when although though like just still only seems looks sounds makes got never also for in on at with from
    about e.g i.e fyi same or according
  # Words that say nothing by themselves.
  small_talk: >-
    thanks thank thx ty you so very much a lot hi hello hey hm hmm hmmm huh oh ah aha um uh wow interesting weird strange
    odd cool nice good great fine fair enough right true agreed noted understood gotcha got it i see sorry oops lol well
    ok okay alright please pls actually anyway btw better and but then now also first one question quick more sec second moment
    job work catch point find to know morning bye cheers all clear really exactly indeed
restating:
  # Two locks that differ only in these words are the same lock.
  fillers: the a an any my our your to into on in branch file directly ever please again at all
  # And so are two reminders that differ only in these.
  negations: no not never do don dont t use using avoid stop add put include without more i you want said
lifting:
  # A request to undo that has only these words names nothing.
  unspecific: what whatever you did do made just last change edit it that this those them your all please now
  # Words for a lock. The second kind also names things in code, so it counts only once a lock has come up.
  names: lock restriction rule ban prohibition freeze instruction
  loose_names: limit constraint hold block cap guard guardrail
  # In a reply with one of these, a lock or a rule is something in the code.
  code_senses: >-
    eslint lint linter ruff stylelint css firewall mutex deadlock thread semaphore redis cron rewrite lockfile sql
    foreign index validation grammar makefile
  # Verbs that mean nothing but lifting, and verbs that need one of the names above.
  verbs: lift waive unlock unblock unfreeze rescind
  loose_verbs: remove release drop clear forget ignore disregard scratch scrap cancel override revoke relax delete disable bypass
  # Words that may stand beside a lock's name without saying which lock is meant.
  fillers: >-
    the that this those these my your our its it earlier previous last latest old first original all of every now again
    please then for me anyway i you set gave made said no not don t do never about on against
  # With one of these, an order may point at a locked thing without naming it.
  pointers: it them that this those
  permitting: now anyway actually ahead can may free ok okay fine allowed safe about yes proceed
  # Words with which something said or done is taken back or overruled.
  taking_back: said told revert undo restore back rollback anyway regardless once
  # An order for one of many things of these kinds makes an exception, and leaves the lock.
  grave_verbs: delete drop send email contact pay restart stop post
  # An order to do one of these to some place allows that place alone.
  directed_verbs: deploy push merge publish release send email post forward upload share
  # But these are where any push goes.
  remotes: origin remote github gitlab pr

# A host's tool that shows the operator a plan, and how its result starts when they approve it.
plan_approvals:
  ExitPlanMode: User has approved your plan
# A host's tool that puts `questions` to the operator, and whose result has `"QUESTION"="ANSWER"` for each.
question_tools: AskUserQuestion

# ---- Whose words they are ----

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
