box(1)

# NAME

box - run a coding agent on a snapshot, and land only what you review

# SYNOPSIS

*box* _COMMAND_ [_NAME_] [_OPTION_...]

*box* *--version*

# DESCRIPTION

A _box_ is a copy-on-write snapshot of a project, and a sandbox to work on it
in. Inside, the project is at its usual path, your home is a copy-on-write view
with its secrets hidden, the rest of the host is read-only, and the network goes
through a gateway. No host file changes until you say so. It needs Linux 5.12 or
later and git 2.33 or later, but no root, daemon or image.

```
box new fix --agent claude
box diff fix
box apply fix
box destroy fix
```

_NAME_ has up to 64 letters, digits, dots, dashes and underscores, with no dot
or dash first. It may be left out in a project that has one box. Options may
stand before or after it. All that follows *--* is the command to run, as typed;
with *--agent* on the same line it is the agent's arguments.

Data goes to standard output, and notices and errors to standard error. Without
a terminal, *box* never waits for an answer.

# EVERYDAY COMMANDS

## box new NAME [DIR] [OPTION...] [-- CMD...]

Snapshots the git work tree around _DIR_ or the current directory, uncommitted
and ignored files included, and runs _CMD_ or the agent in it. With neither, a
terminal gets the configured agent or a shell, and otherwise the box is only
created.

_NAME_ may itself be the directory, as in *box new ~/src/shop*; the box is then
called after it. A directory outside git has to be named. */* and the home
directory are refused.

*--no-run*
	Only create the box.

*--from* _OTHER_[@_LABEL_]
	Fork a box or one of its checkpoints. The fork takes over its options,
	but for published ports. A live box is paused for a moment, and goes on.

*-f*, *--force*
	With *--from*, stop that box if it is live.

*--prompt* _TEXT_
	Give the agent a task. On a terminal and without *-d* its interface opens
	with it. Otherwise it does one turn, prints its answer and ends.

*--prompt-file* _FILE_
	The same, from a file, or for *-* from standard input.

*--model* _NAME_
	The agent's model, for later turns too.

*-d*, *--detach*
	Run in the background, on a terminal that *box attach* returns to.

*--timeout* _SECONDS_
	End the command after this long, with status 124.

It also takes the *SANDBOX OPTIONS*.

## box run [NAME] [OPTION...] [-- CMD...]

Runs _CMD_, or else the box's agent or a shell, joining the box if it is live.
It starts in the current directory if that is in the project.

*--agent* _NAME_
	Run this agent.

*--env* _NAME_[=_VALUE_]
	Pass a variable to this run.

*--new-conversation*
	Have the agent start afresh, on the same files. It otherwise resumes the
	box's own conversation.

*--prompt* _TEXT_
	Give the agent a task. On a terminal and without *-d* its interface opens
	with it. Otherwise it does one turn, prints its answer and ends.

*--prompt-file* _FILE_
	The same, from a file, or for *-* from standard input.

*--model* _NAME_
	The agent's model, for later turns too.

*-d*, *--detach*
	Run in the background, on a terminal that *box attach* returns to.

*--timeout* _SECONDS_
	End the command after this long, with status 124.

## box tell [NAME] TEXT [--wait]

Gives the agent its next message, from standard input if _TEXT_ is *-*. An agent
that has gone resumes its conversation, detached. One that waits in its
interface has the message typed in. For one that works or asks something, it is
queued until the turn ends.

*--wait*
	Print the answer to this message, and exit with its turn's status.

*--timeout* _SECONDS_
	Give up waiting after this long, with status 124.

*--cancel*
	In place of _TEXT_: drop the queued messages.

## box diff [NAME] [OPTION...] [-- PATH...]

Prints the patch that would land, in a form that *git apply* takes. The summary,
the changes that deserve a second look and the held paths go to standard error.
So does work on the box's other branches, stashes and worktrees, by name. See
*WHAT LANDS*.

_PATH_ and _PATHSPEC_ are git's pathspecs, with the magic *top* (*:/*), *exclude*
(*:!*), *literal*, *glob* and *icase*. An exclusion releases no held path.

*--stat*
	Show the number of lines changed in each file.

*--name-status*
	Show a letter and a name for each file.

*--name-only*
	Show the name of each file.

*--since-review*
	Show only what has changed since your last whole patch. This extends that review.

*-w*, *--ignore-all-space*
	Hide changes of white space. A file in which it hides one has not been reviewed.

*-U*, *--unified* _N_
	Show _N_ lines of context.

*--word-diff*[=_MODE_]
	Show the changed words. _MODE_ is plain, color, porcelain or none, as in git.
	A file with a changed line that gets no mark has not been reviewed.

*--diff-algorithm* _NAME_
	Use myers, minimal, patience or histogram, in place of git's diff.algorithm.

*--log*
	Show the work commit by commit, with the files that came and went.

*--ref* _BRANCH_
	Show that branch, tag or stash of the box, in place of its HEAD and files.

*--tool*
	Open git's difftool on copies of the files.

*--exit-code*
	Exit with 1 if anything would land, and with 125 on failure.

*--against* _OTHER_[@_LABEL_]
	Show the patch from another box, or a checkpoint, to this box.

*--turn* _N_
	Show what that turn of the agent changed, untracked files included. This
	does not count as a review.

*--home*
	Show what the box changed in the home directory.

*--system*
	Show what a *--root* box changed in the system, and the packages that it
	installed. None of it lands.

*-u*, *--untracked*
	Count untracked text files as landing.

*--include* _PATHSPEC_
	Count the held paths that this names as landing.

*--exclude* _PATHSPEC_
	Count the paths that this matches as held.

*--json*
	Print one JSON object, with the commits and each change's verdict.

## box apply [NAME] [OPTION...] [-- PATH...]

Lands that patch on the project's current branch. The box's commits keep their
ids if the project has not moved and nothing in them is held. Otherwise they are
replayed as *git rebase* would. One more commit holds the rest. Your uncommitted
work stays as it is. A conflict changes nothing: see *box sync*.

If it would land anything other than what *box diff* has shown, it asks, or
without a terminal refuses. With no review at all it shows the summary and asks,
or without a terminal goes ahead.

*-m*, *--message* _MSG_
	The message of the last commit. The default is the box's task, or else
	"Apply box _NAME_".

*-e*, *--edit*
	Edit the messages of the commits, as one list, in git's editor. If nothing
	lands, the next *-e* starts from what you have typed.

*-p*, *--patch*
	Choose hunk by hunk, with the keys of *git add -p*; *?* lists them. What you
	choose counts as reviewed, and lands as one commit. The rest stays in the box,
	and so does its own version of a hunk that you edit. *q* and the end of input
	land what you have chosen so far. Ctrl-C lands nothing.

*--squash*
	Make one commit.

*--no-commit*
	Change the files only.

*--branch* _NAME_
	Commit on a new branch, from the snapshot's commit. A second time, add the
	new work to it. The checkout is not touched.

*--ref* _BRANCH_
	Land that branch, tag or stash of the box, in place of its HEAD and files.

*--exact*
	Land the commits with their own ids, or nothing. Files that came and went in
	them land too, once *box diff --log* has shown them.

*--check* _CMD_
	Land only if this shell command passes on the result. It runs in a throwaway
	box, with your newer commits and ignored files, and without held files and
	what you have not committed. That box has this one's restrictions, and none of
	its *--rw* and *--show* paths, published ports, keys or logins. If the project
	moves meanwhile, it runs again. The default is *check* in *box-config*(5).

*--no-check*
	Do not run the config's check.

*--check-timeout* _SECONDS_
	How long the check, or one run of a hook, may take. The default is 3600.

*--verify*
	Run the project's *pre-commit* and *commit-msg* hooks, as they were before
	the change, in such a box. If one rewrites files, nothing lands, and its edits
	become new work in the box.

*-n*, *--dry-run*
	Say what would happen. A check still runs.

*-y*, *--yes*
	Land it even if it was not reviewed. This releases no held path. A review
	covers the commits' messages and authors too, and once *box diff* has shown
	a whole patch, *--json* and *--stat* do not replace it.

*-u*, *--untracked*
	Let untracked text files land.

*--include* _PATHSPEC_
	Let the held paths land that this names. For a submodule, land its commits
	and then its pointer.

*--exclude* _PATHSPEC_
	Leave the paths that this matches in the box, and replay the commits without
	them. It may be repeated. One that matches nothing is an error.

*--json*
	Print the result as JSON.

## box revert [NAME] [-p] [-- PATH...]

Takes those paths back to the baseline, in the box, which may be live. Changed
and deleted files return, and new ones go, held or not. The box's own commits
are rewritten without the change, so that it cannot land as a part of history.
The project does not change. The checkpoint *revert-*_N_ keeps the box as it was.

*-p*, *--patch*
	Choose hunk by hunk, as *box apply -p* does. The paths may then be left out.

*--json*
	Print the result as JSON.

## box reset [NAME] [-f]

Throws the attempt away and snapshots the project as it is now. The agent's
history and login stay. The last three attempts stay as checkpoints *reset-*_N_,
and an older one while it holds other branches, tags or stashes. If repositories
in the home hold work, the checkpoint keeps the home, and *box restore* brings it
back.

*-f*, *--force*
	Stop the box if it is live.

## box destroy [NAME... | --all | --landed] [-f]

Stops and removes boxes, with their checkpoints, logs and undo. Where work would
be lost it asks, or without a terminal refuses: changes that have not landed, and
commits, branches, tags and stashes in any of the box's repositories. Your own
checkpoints count; an attempt that a reset or a restore left does not.

*--all*
	Every box of this project.

*--landed*
	Those of them that are idle and have nothing to lose.

*-f*, *--force*
	Lose unlanded work, and ignore unknown names.

## box ls [--json | --names]

Lists all boxes, each with its project, state, changes, ports and age. Once an
agent has run in one, it adds the activity, the task and the last answer.

*--json*
	Print a JSON array.

*--names*
	Print only the names, one a line.

## box status [NAME] [--short | --json]

Shows a box's changes, commits, checkpoints, protections and disk use, and how
far it is behind the project. For an agent it adds the activity, the task and the
last answer.

*--short*
	Print only what there is to land, and what to type next.

*--json*
	Print one JSON object.

# OTHER COMMANDS

## box undo [NAME]

Takes back the last apply; the work shows again in the box, and in the
checkpoints and forks that have it. It refuses if that would lose later work.

## box sync [NAME] [--resolve] [-f]

Moves the box's unlanded work onto the project as it is now. Its commits are
rebased, and its branches, tags and stash come along. A conflict leaves a merge
under way in the box, which the agent resolves and ends with *git commit -a*.

*--resolve*
	On a conflict, tell the agent to resolve it, as *box tell* would.

*-f*, *--force*
	Stop the box if it is live.

## box checkpoint [NAME [LABEL]] [-f]

Saves the box's state, under a number if there is no _LABEL_. *box status* lists
the checkpoints. A single argument is _NAME_. A live box is copied as it is at one
instant: it is paused for a moment, and goes on.

*-f*, *--force*
	Stop the box if it is live.

## box restore [NAME] LABEL [-f]

Returns to a checkpoint, saving the present as another first.

Each turn of the agent that changes something leaves a checkpoint, and the last
50 are kept. *turn-*_N_ is the box after that turn. *before-turn-*_N_ takes the
turn back, and keeps what you had edited before it.

*-f*, *--force*
	Stop the box if it is live.

## box cp NAME:PATH DEST | SRC NAME:PATH

Copies plain files, and directories of them, out of a box or into it. A relative
_PATH_ starts at the project, and *~* is the box's home. No link in the box is
followed.

*-f*, *--force*
	Overwrite files that exist.

## box edit [NAME] [--editor CMD]

Opens the box in your editor, which then works inside the sandbox. VS Code,
Cursor and Zed connect over ssh, and need the block that *box ssh --config*
prints. Any other editor runs in the box, on your terminal.

*--editor* _CMD_
	Use this editor, in place of *VISUAL* or *EDITOR*.

## box ssh [NAME] [--config | --stdio] [-- CMD...]

Reaches a box as the ssh host _NAME_*.box*, with no port and no root. OpenSSH's
*sshd* has to be installed, but need not run. With no option it connects, and
needs no configuration.

*--config*
	Print the block for the top of _~/.ssh/config_.

*--stdio*
	Serve one connection on standard input and output, as that block's
	*ProxyCommand*.

## box shell [NAME]

Opens a shell in a box, beside its agent if that runs.

*--env* _NAME_[=_VALUE_]
	Pass a variable to this shell.

## box attach [NAME]

Returns to a detached run or an agent's interface, and redraws its screen. Ctrl-]
detaches again.

## box wait [NAME...] [OPTION...]

Waits for boxes to finish, and exits with the first status that is not 0.

*--turn*
	Only until each agent waits or has ended, with nothing queued, or asks
	something.

*--any*
	Only until the first of the boxes, whose name is printed.

*--timeout* _SECONDS_
	Give up waiting after this long, with status 124.

## box stop [NAME...]

Ends all that runs in boxes. Their files stay.

## box set [NAME] OPTION...

Changes a box's *SANDBOX OPTIONS*. Network rules, ports and limits change at
once, variables with the next command, skipped paths at the next reset, and the
rest at the next start. *--with* needs the box idle.

## box allow [NAME] HOST[:PORT]... | [NAME] --seen

Lets a box reach hosts, at once. _HOST_ is a name, \*.domain or an address. A
name opens a private address only if it is exact and has a port.

*--seen*
	List the hosts that the box has reached so far, allow them, and allow
	nothing else.

## box deny [NAME] HOST...

Keeps a box from hosts, and cuts its open connections to them. This beats any
rule that allows them.

## box log [NAME] [OPTION...]

Shows a box's runs, applies and other changes of state.

*--output*
	Show what agents and detached runs wrote to their terminal. On a terminal it
	is shown as plain text.

*--text*
	With *--output*: plain text into a pipe or a file too.

*--net*
	Show the connections, allowed and blocked.

*--exec*
	Show the programs that were refused and, in a box that has *--audit*,
	those that were started.

*-f*, *--follow*
	Keep printing while the box is live.

*--json*
	Print one JSON object a line.

## box export [NAME] FILE

Writes a box's work to a .tar.zst archive, without its home or hidden files.

*-f*, *--force*
	Overwrite _FILE_.

## box import FILE [NAME] [--with DIR]

Makes a box in the current project from such an archive. An archive cannot widen
its own sandbox.

*--with* _DIR_
	Your clone of a further repository that the archive has work for.

## box jail [OPTION...] [-- CMD...]

Runs a command in the sandbox with no snapshot, review or undo. The current
directory is live and writable, except for git's hooks and config, virtual
environments, and files that tools run without being asked. Commits that it leaves
in its home are saved as git bundles in *$BOX_HOME/rescued*.

*--timeout* _SECONDS_
	End the command after this long, with status 124.

It also takes the *SANDBOX OPTIONS*, of which *--with*, *--skip*, *--disk*, *--root*,
*--audit* and *--fast-git* do not apply.

## box ui [NAME] [--port N] [--no-open]

Serves a web page on 127.0.0.1 until Ctrl-C, and opens it with *BROWSER* or
*xdg-open*, at _NAME_ if that is given. There you watch, review, comment on and
land the work of every box, with the same refusals and questions as here.

An address works once, for ten minutes, and Enter prints another. It is a secret,
so it is not printed into a file. No box's gateway connects to the port.

*--port* _N_
	Listen on this port, from 1024, and not on any free one. From another machine,
	forward the same number: *ssh -L* _N_:127.0.0.1:_N_. A port that a box
	publishes is refused.

*--no-open*
	Print the address, and start no browser. With no display, that is the default.

## box mcp [DIR] [OPTION...]

Serves the Model Context Protocol on standard input and output, so that another
agent can make, instruct, read and destroy boxes of the project around _DIR_. They
get your config and the options that are given here. The client cannot widen those,
land work, or use a box that it did not make. Once you work in one of its boxes, it
can only read that one and fork it. A server that is started again with the same
options has the same boxes.

*--all-boxes*
	Let it use the project's other boxes. Each gets a checkpoint before it is
	changed, and none can be destroyed by force.

*--allow-apply*
	Let it land exactly the patch that it was shown. Held files stay, and your hooks
	and check run.

*--allow-agent* _NAME_
	Let it choose this agent, and so use its login, besides the one that is set.

*--client* _NAME_
	Keep its boxes apart from those of another client with the same options.

It also takes the *SANDBOX OPTIONS*.

## box login AGENT

Logs an agent in for all boxes, apart from the host's login. Without this or an
API key, a box borrows the host's login until its access token expires.

## box doctor [NAME] [--repair] [--json]

Tries each protection from inside a real sandbox, with the options of _NAME_ if
it is given, and exits with 1 if one fails. On a host that cannot run a box it
names the cause and the fix, as it does when the database does not match the
boxes' files.

It then says which of the limits, *--root*, containers, the rules for programs
and ssh this machine can have, and how to get each. To lack one is no failure.

*--repair*
	Instead, bring the boxes back from the records beside their files, when the
	database is lost, damaged or an older copy. It deletes no file. A box that
	has no record can then be reviewed, copied from and exported, but cannot run
	or land.

*--json*
	Print one JSON object.

## box gc [--json]

Frees cached snapshots and the leftovers of crashes. It works on a full disk.
While the database needs *box doctor --repair*, it says so, and frees only
destroyed boxes.

*--json*
	Print the number of bytes freed, as JSON.

## box help [COMMAND]

Shows the commands, or one command's options and examples.

# COMMON OPTIONS

*-q*, *--quiet*
	Print no notices or progress.

*--color* _WHEN_
	*auto* (the default), *always* or *never*.

*--no-pager*
	Do not page the output. Otherwise a terminal gets git's pager.

*-h*, *--help*
	Show the command's help.

# SANDBOX OPTIONS

These say what a box may touch, and are kept with it. Each but *--unset* is
also a key in *box-config*(5). Those that take a path, variable, host or port
may be repeated.

*--agent* _NAME_
	Run this agent with its prompts off, its login and its hosts: *claude*,
	*cline*, *codex*, *copilot*, *crush*, *gemini*, *kilo*, *opencode*, *pi*,
	*qwen*, or one from the config. *none* overrules the config.

*--home* _MODE_
	*overlay* (the default) is a copy-on-write view of your home with its
	secrets hidden. *empty* is a private one.

*--strict*
	Use allow lists only: an empty home, the system's directories, a minimal
	environment and *--net allow*.

*--root*
	Make the system's directories copy-on-write too, and let *sudo* work in
	the box. Commands still start as you. What is installed lasts until *box
	reset*, is part of checkpoints and forks, and never reaches the host.
	Where the host has podman, *podman* and *docker* work in the box. It
	needs *newuidmap*(1), and 65536 ids for you in _/etc/subuid_ and
	_/etc/subgid_.

*--with* _DIR_
	Add another repository, which is reviewed and lands with the project: in
	both, or in neither. A _PATH_ such as _../lib_ picks one. *box set* takes over
	what the box has done there, unless you have changed those files since.

*--ro* _PATH_
	Share a host path live and read-only.

*--rw* _PATH_
	Share a host path live and writable. This bypasses review.

*--hide* _PATH_
	Hide a path. If nothing has that very name, variables, wildcards and lists
	between commas are expanded.

*--show* _PATH_
	Show a path that would be hidden, such as the project's _.env_.

*--skip* _PATH_
	Leave an untracked or ignored path out of the snapshot.

*--env* _NAME_[=_VALUE_]
	Pass a variable in, even a secret. A bare _NAME_ is read at each run and
	never stored.

*--net* _MODE_
	*public* (the default) reaches any public address, but never the host or
	a private or link-local range. *allow* reaches only the listed hosts,
	and *off* nothing. *host* shares the host's network, with no rules or
	log.

*--allow* _HOST_[:_PORT_]
	Allow a host or \*.domain. Alone, it means *--net allow*.

*--publish* [_HOSTPORT_:]_PORT_
	Publish a TCP port of the box on the host's loopback. A _HOSTPORT_ of 0
	picks a free one.

*--host-port* _PORT_
	Make the host's port appear at localhost in the box. What is written to
	it bypasses review.

*--deny-exec* _PROGRAM_
	Never run this program, which is a name or a path. It cannot be read
	either, unless it is in the project or a *--rw* path. A copy that the box
	gets from elsewhere is another program.

*--allow-exec* _PATH_
	Run only the programs at or below these paths. An allowed interpreter
	still runs any script. Nothing in the box can mount, so it excludes
	*--root*. It needs Landlock, as of Linux 5.19.

*--memory* _SIZE_
	Limit the box's memory, its /tmp included, as in 512M or 4G. Past that,
	the kernel ends its largest program. This limit and the next two need
	cgroup v2, and a box that cannot have them does not start. For each of
	the four, *none* is no limit.

*--cpus* _N_
	Give the box the time of at most _N_ processors, as in 1.5.

*--pids* _N_
	Let the box have at most _N_ processes and threads. Further ones fail to
	start.

*--disk* _SIZE_
	End all of the box's programs, with status 137, once it has written more
	than this to the project, its home and /tmp. The files are kept. It works
	by watching, so a box can overshoot.

*--audit*
	Log each program that is started.

*--fast-git* _MODE_
	Tell git in the box which files were written, so that it need not look at
	the others: *on*, *off*, or *auto* (the default), which is on in a project
	of about 2,000 tracked files or more.

*--unset* _KEY_[=_VALUE_]
	Take back one of these options, or one of its values, whether it came
	from the config or is kept with the box.

# WHAT LANDS

Each changed path gets a verdict, even if the agent committed it. Whatever does
not land is named.

lands
	Text files that the snapshot or the box tracks, and deletions, renames
	and mode changes of tracked files. Those that tools run without being
	asked are marked *check*.

held
	Untracked files, until *-u*. Binaries, virtual environments, bytecode,
	node_modules, caches, the directory of *core.hooksPath*, ignored files,
	untracked files that the box's own rules ignore, links that lead out of
	the project, submodules, nested repositories, files with conflict
	markers, and files in which the box has undone your uncommitted edit,
	until *--include* names them or their kind. A file of over 100 MB stays
	held: *box cp* copies it.

never
	Anything in a _.git_, a bare repository or the store of another version
	control system; devices, FIFOs, sockets, files with a setuid or setgid
	bit, and paths that were hidden or skipped.

# WHAT IS NOT PROTECTED

- A box shares the host's kernel. Against a kernel exploit, a virtual machine is
  stronger.
- Secrets are hidden by lists of known paths and names, and taken out of known
  files of settings. One that is elsewhere, or tracked in the project, can be
  read. See *--hide* and *--strict*.
- What a box can read it can send to any host that it may reach, which by
  default is every public one. See *--net*.
- An agent can spend on your API key, though it cannot read it, and can read
  the login that it is lent.
- What you land, you will run. Only your review judges the code.
- *--rw*, *--host-port*, *--net host* and *box jail* let a box change things
  without review.
- Outside your home, /run and the temporary directories, a box can reach named
  pipes, and sockets that the host made after it started.
- A command's output reaches your terminal unfiltered.
- Without *--memory*, *--cpus*, *--pids* and *--disk*, a box can use up the
  machine.

The full list is in _security.md_; see *FILES*.

# EXIT STATUS

0
	Done.

1
	Failed or refused.

2
	Wrong usage.

A command that runs in a box passes on its own status, or 128 + _N_ if signal
_N_ ended it. These are added:

124
	The time of *--timeout* ran out. *box wait* and *box tell* give it too.

125
	*box* itself failed.

126
	The command could not be run.

127
	The command was not found.

137
	The command was killed, as by *--memory* or *--disk*, or the machine went
	down.

# ENVIRONMENT

*BOX_HOME*
	The state directory. It cannot be on overlayfs, NFS or eCryptfs.

*XDG_STATE_HOME*, *XDG_CONFIG_HOME*
	See *FILES*.

*NO_COLOR*
	Turns colour off.

*BROWSER*
	The browser that *box ui* starts, in place of *xdg-open*.

*GIT_PAGER*, *PAGER*
	Choose the pager, as for git.

*VISUAL*, *EDITOR*
	The editor of *box edit*. *box apply* uses git's, so *GIT_EDITOR* and
	*core.editor* come first there.

*https_proxy*, *http_proxy*, *all_proxy*, *no_proxy*
	The upstream proxy that the gateway uses, in lower or upper case.

*CURL_CA_BUNDLE*, *SSL_CERT_FILE*, *SSL_CERT_DIR*
	The certificates that are trusted when an API key is sent to its
	provider. _network.md_ has further such variables.

*BOX_NAME*
	Set inside a box, and for hooks. *box-config*(5) has the hooks' other
	variables.

Other variables are passed into the box, less those that look like secrets. An
agent's API key is replaced by a placeholder, which the gateway swaps back.

# FILES

_~/.config/box/config_, _~/.config/box/hooks/_
	See *box-config*(5). They are below *XDG_CONFIG_HOME* if that is set.

_~/.local/state/box/_
	The database, snapshots, boxes, logs, logins and agents' histories. It
	is below *XDG_STATE_HOME* if that is set, and *BOX_HOME* overrules both.
	No box can see it.

_PREFIX/libexec/box/_
	Helper programs, found relative to *box* itself.

_PREFIX/share/box/_
	Sample hooks, and the AppArmor profile for Ubuntu 24.04 and later.

_PREFIX/share/doc/box/_
	The full manual, in _docs/_: one Markdown page a topic.

# EXAMPLES

Let an agent reach only its maker and one more host:

```
box new fix --agent codex --allow example.com
```

Try two ways at once, and keep the better:

```
box new one -d --agent claude --prompt 'fix the cart total'
box new two -d --agent codex --prompt 'fix the cart total'
box wait one two
box diff two --against one
box diff two
box apply two
box destroy -f one two
```

# SEE ALSO

*box-config*(5), *git*(1), *user_namespaces*(7)
