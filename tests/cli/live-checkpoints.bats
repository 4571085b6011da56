#!/usr/bin/env bats
# Checkpoints and forks of a box that is running.
load sandbox

state_of() { box status "$1" --json | jq -r .state; }

# live SCRIPT: starts b with it, and waits until it has made /tmp/ready.
live() {
	box new -q b --net off -d -- "${2:-bash}" -c "$1"
	eventually box run b -- test -e /tmp/ready
}

# A file that is open for writing can change without a sign, so no checkpoint does without the pause.
COUNTER='exec 7>count; touch /tmp/ready; while :; do echo x >&7; sleep 0.01; done'

counted() { cat "$BOX_HOME"/boxes/*/states/*/project/upper/count | wc -l; }
counts_past() { (($(counted) > $1)); }
goes_on() { eventually counts_past "$(counted)"; }

# Starts 'box checkpoint b held', and stops it as soon as it has paused the box.
hold() {
	needs strace
	on_host strace -fo "$T/calls" -e trace=recvmsg -e inject=recvmsg:signal=STOP:when=1 box checkpoint b held
	TRACER=$!
	eventually grep -qs 'stopped by SIGSTOP' "$T/calls"
}

kill_checkpoint() { kill -KILL "$(pgrep -P "$TRACER")"; }

# Lets that checkpoint go on. It hears of a pause and of its end, and then of a second.
pauses_again() {
	kill -CONT "$(awk '/stopped by/ { print $1 }' "$T/calls")"
	wait "$TRACER"
	equal "$(grep -c 'recvmsg(' "$T/calls")" 4
	equal "$(box status b --json | jq -c .checkpoints)" '["held"]'
}

stands_still() {
	local before
	before=$(counted)
	"$@"
	sleep 0.3
	equal "$(counted)" "$before"
}

wake_all() { for pid in $(pgrep -P "$(init_pid)"); do kill -CONT "$pid"; done; }

@test "a checkpoint and a fork of a live box stop nothing, and -f stops it" {
	live "echo 21 >>a.txt; $COUNTER"
	box checkpoint b one
	box new c --from b --no-run
	equal "$(state_of b) $(state_of c)" "live idle"
	goes_on
	equal "$(in_box c 'tail -n1 a.txt')" 21
	equal "$(box new -q d --from b@one -- tail -n1 a.txt)" 21
	box checkpoint b two -f
	equal "$(state_of b)" idle
	keep_live
	box new e --from b -f --no-run
	equal "$(state_of b)" idle
}

@test "each checkpoint and fork of a box that writes without a break is a state that it has had" {
	local seeds=1 count=6
	[[ -z ${BOX_TEST_ALL:-} ]] || seeds=10 count=15
	for seed in $(seq "$seeds"); do
		git init -q "$HOME/second"
		python3 -B "$BOX_TEST_SOURCE/tests/models/instants.py" "$seed" "$count"
		box ls --names | xargs box destroy -qf
		rm -rf w "$HOME/second"
	done
}

@test "a write that leaves the file's size and times as they were is in the next checkpoint" {
	live 'import mmap, os, time
with open("mapped", "w+b") as file:
    file.write(b"0"); file.flush()
    page = mmap.mmap(file.fileno(), 1)
for digit in b"123":
    page[0] = digit
    open("/tmp/ready", "w").close()
    while os.path.exists("/tmp/ready"):
        time.sleep(0.01)' python3
	for n in 1 2 3; do
		in_box b "until test -e /tmp/ready; do sleep 0.01; done; echo $n >dated; touch -d 2020-01-01 dated"
		box checkpoint b "c$n"
		((n == 3)) || in_box b 'rm /tmp/ready'
	done
	for n in 1 2 3; do
		equal "$(box new -q "c$n" --from "b@c$n" -- cat mapped dated)" "$n$n"
	done
}

@test "no parent hears of a pause, no signal is lost in it, and what was stopped stays stopped" {
	live 'import os, signal, time
def child():
    pid = os.fork()
    while not pid:
        time.sleep(0.01)
    return pid
heard, running, stopped = [], child(), child()
os.kill(stopped, signal.SIGSTOP)
os.waitpid(stopped, os.WUNTRACED)
for number in signal.SIGCHLD, signal.SIGCONT, signal.SIGALRM:
    signal.signal(number, lambda number, _: heard.append(number))
with open("report", "w") as report:
    open("/tmp/ready", "w").close()
    sent = 0
    while not os.path.exists("/tmp/enough"):
        sent += 1
        signal.raise_signal(signal.SIGALRM)
        time.sleep(0.0001)
    state = open(f"/proc/{stopped}/stat").read().split()[2]
    print(state, set(heard) == {signal.SIGALRM}, len(heard) == sent, os.waitpid(-1, os.WNOHANG | os.WUNTRACED | os.WCONTINUED), file=report)' python3
	for _ in 1 2 3; do box checkpoint b; done
	in_box b 'touch /tmp/enough'
	box wait b
	equal "$(in_box b 'cat report')" "T True True (0, 0)"
}

# under_a_shell [WRAPPER]: a checkpoint while an interactive shell has one job stopped and one in the foreground.
under_a_shell() {
	new_box
	(
		eventually box run b -- test -e /tmp/ready
		box checkpoint b one
		in_box b 'touch /tmp/enough'
	) 3>&- &
	local job='(exec 7>open; touch /tmp/ready; until test -e /tmp/enough; do sleep 0.05; done)'
	at-terminal type:$'sh -c \'kill -STOP $$\'\n' see:Stopped type:"$job"$'; echo "status $? $(ps -o state= $(jobs -p))."\n' \
		see:'status 0 T.' type:$'kill -9 %1; exit 0\nexit 0\n' -- "$@" box run b -- bash --norc -i
	wait $!
	equal "$(box status b --json | jq -c .checkpoints)" '["one"]'
}

@test "a shell's jobs, and the 'box run' around them, are as they were after a checkpoint" {
	under_a_shell
}

@test "so they are on a host that forbids tracing" {
	under_a_shell no-ptrace
}

@test "there, a process that is woken in the pause makes it void" {
	no-ptrace box new -q b --net off -d -- bash -c "$COUNTER"
	eventually box run b -- test -e /tmp/ready
	hold
	stands_still true
	for pid in $(pgrep -P "$(pgrep -o -P "$(init_pid)")"); do kill -CONT "$pid"; done
	pauses_again
}

@test "no checkpoint has a directory that is half renamed" {
	mkdir d{1..40}
	touch d{1..40}/{1..20}
	live 'touch /tmp/ready; for n in {1..40}; do mv d$n e$n; done; sleep infinity'
	for _ in 1 2 3; do box checkpoint b; done
	box stop b
	equal "$(find "$BOX_HOME"/boxes/*/states/*/project/upper -name '.box-rename*')" ""
	equal "$(box new -q c --from b@save-1 -- sh -c 'find [de]* -type f | wc -l')" 800
}

@test "nothing in a paused box runs, even after a SIGCONT, until the checkpoint is killed" {
	live "$COUNTER"
	hold
	stands_still wake_all
	kill_checkpoint
	goes_on
	equal "$(box status b --json | jq -c .checkpoints)" '[]'
}

@test "a process under a debugger is paused too, and so is one that waits in vfork" {
	needs strace
	live "python3 -c 'import os; os.mkfifo(\"/tmp/never\")
os.posix_spawn(\"/bin/true\", [\"true\"], {}, file_actions=[(os.POSIX_SPAWN_OPEN, 0, \"/tmp/never\", os.O_RDONLY, 0)])' &
		until pgrep -P \$!; do sleep 0.01; done; strace -fo /dev/null bash -c '$COUNTER'"
	box checkpoint b one
	hold
	stands_still true
	kill_checkpoint
	goes_on
}

@test "a pause that is cut short is not trusted, and another is made" {
	live "$COUNTER"
	hold
	kill -KILL "$(pgrep -n -P "$(init_pid)")"
	goes_on
	pauses_again
}

@test "a directory that keeps turning into a link does not lead the copy out of the box" {
	mkdir "$T/outside"
	echo host-only >"$T/outside/file"
	live "import ctypes, os
os.mkdir('d'); open('d/file', 'w').close(); open('f', 'w').close()
os.symlink('$T/outside', 'd2'); os.symlink('$T/outside/file', 'f2')
open('/tmp/ready', 'w').close()
while True:
    for name in b'd', b'f':
        assert ctypes.CDLL(None).renameat2(-100, name, -100, name + b'2', 2) == 0" python3
	for _ in 1 2 3; do box checkpoint b; done
	box stop b
	run -1 grep -rs -D skip host-only "$BOX_HOME"/boxes/*/states/*/project/upper
	equal "$(ls "$T/outside")" file
	equal "$(box new -q c --from b@save-3 -- sh -c 'find d d2 f f2 -printf "%y\n" | sort | xargs')" "d f f l l"
}

@test "a checkpoint in the middle of a commit has none of git's locks" {
	live 'echo 21 >>a.txt; GIT_EDITOR="touch /tmp/ready; sleep infinity; :" git commit -a'
	in_box b 'test -e .git/index.lock'
	box new -q c --from b -- git commit -qam Twin
	in_box b 'test -e .git/index.lock'
	equal "$(in_box c 'git log -1 --format=%s; git status --porcelain')" Twin
}

@test "a checkpoint links what the one before it has, and reads none of it" {
	needs strace
	live 'mkdir build; head -c 3000000 /dev/urandom >build/large; sleep 0.05; touch /tmp/ready; sleep infinity'
	box checkpoint b one
	in_box b 'echo new >small'
	strace -fyo "$T/calls" -e trace=read,sendfile,ioctl box checkpoint b two
	has "$(cat "$T/calls")" upper/small
	lacks "$(cat "$T/calls")" upper/build/large
	equal "$(stat -c %h "$BOX_HOME"/boxes/*/states/*/project/upper/build/large | sort | xargs)" "1 2 2"
}
