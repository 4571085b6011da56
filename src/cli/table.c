/* Every command with its own options, for the parser, the help and completion. config/keys.c has the rest. */
#include "box/cmd.h"

#define OPTIONS(...) \
	(const struct option_spec[]) \
	{ \
		__VA_ARGS__, \
		{ \
			0 \
		} \
	}
#define JSON \
	{ \
		"json", 0, NULL, "print JSON" \
	}
#define FORCE_IDLE \
	{ \
		"force", 'f', NULL, "stop the box if it is live" \
	}

static const struct option_spec run_options[] = {
	{ "prompt", 0, "TEXT", "give the agent a task: in its interface on a terminal, else as one turn" },
	{ "prompt-file", 0, "FILE", "the same, from a file or - for standard input" },
	{ "model", 0, "NAME", "the agent's model, for later turns too" },
	{ "detach", 'd', NULL, "run in the background, on a terminal that 'box attach' returns to" },
	{ "timeout", 0, "SECONDS", "end the command after this long, with status 124" },
	{ 0 },
};

static const struct option_spec release_options[] = {
	{ "ref", 0, "BRANCH", "that branch, tag or stash of the box, in place of its HEAD and files" },
	{ "untracked", 'u', NULL, "let untracked text files land" },
	{ "include", 0, "PATHSPEC", "let the held paths land that this names" },
	{ "exclude", 0, "PATHSPEC", "leave these paths in the box" },
	JSON,
	{ 0 },
};

const struct command commands[] = {
	{
		.name = "new",
		.function = cmd_new,
		.usage = "NAME [DIR] [OPTION...] [-- CMD...]",
		.summary = "snapshot a project and run an agent or a command in it",
		.details =
			"The project is the git work tree around DIR or the current directory. NAME may itself\n"
			"be the directory. With no CMD, a terminal gets the agent or a shell.",
		.examples =
			"box new fix --agent claude\nbox new ~/src/shop -- make test\nbox new try2 --from fix",
		.options = { OPTIONS({ "no-run", 0, NULL, "only create the box" },
				     { "from", 0, "OTHER[@LABEL]", "fork a box or one of its checkpoints" },
				     { "force", 'f', NULL,
				       "with --from, stop that box and do not pause it" }),
			     run_options },
		.takes_keys = true,
		.min_words = 1,
		.max_words = 2,
		.takes_rest = true,
		.everyday = true,
	},
	{
		.name = "run",
		.function = cmd_run,
		.usage = "[NAME] [OPTION...] [-- CMD...]",
		.summary = "run a command in a box, joining it if it is live",
		.details =
			"With no CMD: the box's agent, or a shell. After --agent, CMD is the agent's arguments.",
		.examples =
			"box run fix -- make test\nbox run fix -d --agent claude --prompt 'fix the cart total'",
		.options = { OPTIONS({ "agent", 0, "NAME", "run this agent" },
				     { "env", 0, "NAME[=VALUE]", "pass a variable to this run" },
				     { "new-conversation", 0, NULL,
				       "have the agent start afresh, on the same files" }),
			     run_options },
		.max_words = 1,
		.takes_rest = true,
		.runs_command = true,
		.everyday = true,
	},
	{
		.name = "tell",
		.function = cmd_tell,
		.usage = "[NAME] TEXT [--wait]",
		.summary = "give the agent its next message",
		.details =
			"An agent that has gone resumes its conversation, detached. One that waits has it typed in,\n"
			"and for one that works it is queued. A TEXT of - is read from standard input.",
		.examples = "box tell fix 'also fix the test'\nbox tell fix --wait - <review.txt",
		.options = { OPTIONS(
			{ "wait", 0, NULL, "wait for the answer, and print it" },
			{ "timeout", 0, "SECONDS", "give up waiting after this long, with status 124" },
			{ "cancel", 0, NULL, "in place of TEXT: drop the queued messages" }) },
		.max_words = -1,
		.everyday = true,
	},
	{
		.name = "diff",
		.function = cmd_diff,
		.usage = "[NAME] [OPTION...] [-- PATH...]",
		.summary = "show the patch that would land, and what is held back",
		.details = "The patch goes to standard output, the summary and held paths to standard error.",
		.examples = "box diff fix\nbox diff fix --stat -u\nbox diff fix --against fix@before",
		.options = { OPTIONS({ "stat", 0, NULL, "lines changed in each file" },
				     { "name-status", 0, NULL, "a letter and a name for each file" },
				     { "name-only", 0, NULL, "the name of each file" },
				     { "log", 0, NULL, "commit by commit" },
				     { "since-review", 0, NULL,
				       "only what has changed since your last whole patch" },
				     { "ignore-all-space", 'w', NULL,
				       "hide changes of white space; they stay unreviewed" },
				     { "unified", 'U', "N", "lines of context" },
				     { "word-diff", 0, "[=MODE]", "word by word: plain, color or porcelain" },
				     { "diff-algorithm", 0, "NAME", "myers, minimal, patience or histogram" },
				     { "tool", 0, NULL, "open git's difftool on copies" },
				     { "exit-code", 0, NULL,
				       "exit with 1 if anything would land, 125 on failure" },
				     { "against", 0, "OTHER[@LABEL]",
				       "the patch from another box or a checkpoint" },
				     { "turn", 0, "N", "what that turn of the agent changed" },
				     { "home", 0, NULL, "what the box changed in the home directory" },
				     { "system", 0, NULL, "what a --root box changed in the system" }),
			     release_options },
		.max_words = 1,
		.takes_rest = true,
		.everyday = true,
	},
	{
		.name = "apply",
		.function = cmd_apply,
		.usage = "[NAME] [OPTION...] [-- PATH...]",
		.summary = "land that patch in the project as commits",
		.details =
			"The box's commits land as git would land a clone's, and one more holds the rest.\nA conflict changes nothing.",
		.examples = "box apply fix\nbox apply fix --squash -m 'Fix the cart total'\n"
			    "box apply fix --include logo.png",
		.options = { OPTIONS({ "message", 'm', "MSG",
				       "for the last commit (default: the task, or Apply box NAME)" },
				     { "edit", 'e', NULL, "edit the messages, in git's editor" },
				     { "patch", 'p', NULL, "choose hunk by hunk; the rest stays in the box" },
				     { "squash", 0, NULL, "make one commit" },
				     { "no-commit", 0, NULL, "change the files only" },
				     { "branch", 0, "NAME",
				       "commit on a branch of its own; again, to add to it" },
				     { "exact", 0, NULL, "the commits with their own ids, or nothing" },
				     { "check", 0, "CMD",
				       "land only if this passes on the result, in a throwaway box" },
				     { "no-check", 0, NULL, "do not run the config's check" },
				     { "check-timeout", 0, "SECONDS",
				       "how long a check or a hook may take (default: 3600)" },
				     { "verify", 0, NULL,
				       "run the project's commit hooks, in a throwaway box" },
				     { "dry-run", 'n', NULL, "say what would happen" },
				     { "yes", 'y', NULL, "land it even if it was not reviewed" }),
			     release_options },
		.max_words = 1,
		.takes_rest = true,
		.everyday = true,
	},
	{
		.name = "revert",
		.function = cmd_revert,
		.usage = "[NAME] [-p] [-- PATH...]",
		.summary = "take paths or hunks back to the baseline, in the box",
		.details =
			"They also leave the box's own commits. The project does not change, and a checkpoint\n"
			"keeps the box as it was.",
		.examples = "box revert fix -- package-lock.json\nbox revert fix -p",
		.options = { OPTIONS({ "patch", 'p', NULL, "choose hunk by hunk" }, JSON) },
		.max_words = 1,
		.takes_rest = true,
	},
	{
		.name = "reset",
		.function = cmd_reset,
		.usage = "[NAME] [-f]",
		.summary = "throw the attempt away and snapshot the project again",
		.details =
			"The agent's history and login stay. The last three attempts stay as checkpoints reset-N,\n"
			"and an older one while it holds other branches, tags or stashes. If repositories in the\n"
			"home hold work, the checkpoint keeps the home, and 'box restore' brings it back.",
		.examples = "box reset fix",
		.options = { OPTIONS(FORCE_IDLE) },
		.max_words = 1,
		.everyday = true,
	},
	{
		.name = "destroy",
		.function = cmd_destroy,
		.usage = "[NAME... | --all | --landed] [-f]",
		.summary = "stop and remove boxes",
		.details =
			"Their checkpoints and undo go too. Where work would be lost it asks, or refuses: changes\n"
			"that have not landed, and commits, branches, tags and stashes in any of the box's\n"
			"repositories. Your own checkpoints count; an attempt that a reset or a restore left does not.",
		.examples = "box destroy fix\nbox destroy -f try1 try2\nbox destroy --landed",
		.options = { OPTIONS(
			{ "all", 0, NULL, "every box of this project" },
			{ "landed", 0, NULL, "those of them that are idle and have nothing to lose" },
			{ "force", 'f', NULL, "lose unlanded work, and ignore unknown names" }) },
		.max_words = -1,
		.everyday = true,
	},
	{
		.name = "ls",
		.function = cmd_ls,
		.usage = "[--json | --names]",
		.summary = "list all boxes",
		.examples = "box ls\nbox ls --json",
		.options = { OPTIONS(JSON, { "names", 0, NULL, "only the names, one a line" }) },
		.everyday = true,
	},
	{
		.name = "status",
		.function = cmd_status,
		.usage = "[NAME] [--short | --json]",
		.summary = "show a box's changes, checkpoints, protections and disk use",
		.examples = "box status fix",
		.options = { OPTIONS(
			{ "short", 0, NULL, "only what there is to land, and what to type next" }, JSON) },
		.max_words = 1,
		.everyday = true,
	},
	{
		.name = "undo",
		.function = cmd_undo,
		.usage = "[NAME]",
		.summary = "take back the last apply",
		.details = "The work is in the box again. It refuses if that would lose later work.",
		.examples = "box undo fix",
		.max_words = 1,
	},
	{
		.name = "sync",
		.function = cmd_sync,
		.usage = "[NAME] [--resolve] [-f]",
		.summary = "move the unlanded work onto the project as it is now",
		.details = "Conflicts get markers in the box, for the agent to resolve.",
		.examples = "box sync fix\nbox sync fix --resolve",
		.options = { OPTIONS({ "resolve", 0, NULL, "on a conflict, tell the agent to resolve it" },
				     FORCE_IDLE) },
		.max_words = 1,
	},
	{
		.name = "checkpoint",
		.function = cmd_checkpoint,
		.usage = "[NAME [LABEL]] [-f]",
		.summary = "save a box's state",
		.details = "A live box is paused for a moment, and goes on.",
		.examples = "box checkpoint fix before-refactor",
		.options = { OPTIONS(FORCE_IDLE) },
		.max_words = 2,
	},
	{
		.name = "restore",
		.function = cmd_restore,
		.usage = "[NAME] LABEL [-f]",
		.summary = "return to a checkpoint, saving the present first",
		.details =
			"turn-N is the box after that turn of the agent, and before-turn-N takes the turn back.",
		.examples =
			"box restore fix before-refactor\nbox restore fix before-turn-3\nbox restore fix reset-1",
		.options = { OPTIONS(FORCE_IDLE) },
		.min_words = 1,
		.max_words = 2,
	},
	{
		.name = "cp",
		.function = cmd_cp,
		.usage = "NAME:PATH DEST | SRC NAME:PATH",
		.summary = "copy plain files out of a box, or into it",
		.details = "A relative PATH starts at the project; ~ is the box's home. No link is followed.",
		.examples = "box cp fix:build/app .\nbox cp notes.md fix:docs/",
		.options = { OPTIONS({ "force", 'f', NULL, "overwrite files that exist" }) },
		.min_words = 2,
		.max_words = 2,
	},
	{
		.name = "edit",
		.function = cmd_edit,
		.usage = "[NAME] [--editor CMD]",
		.summary = "open a box in your editor, which then works inside the sandbox",
		.details =
			"VS Code, Cursor and Zed connect over ssh: see 'box ssh'. Any other editor runs in the box.",
		.examples = "box edit fix\nbox edit fix --editor zed",
		.options = { OPTIONS({ "editor", 0, "CMD", "in place of VISUAL or EDITOR" }) },
		.max_words = 1,
		.runs_command = true,
	},
	{
		.name = "ssh",
		.function = cmd_ssh,
		.usage = "[NAME] [--config | --stdio] [-- CMD...]",
		.summary = "reach a box as the ssh host NAME.box, for editors, rsync and sshfs",
		.details =
			"It needs OpenSSH's sshd installed, but not running. With no option it connects, with no config.",
		.examples = "box ssh --config >~/.ssh/box.conf\nbox ssh fix",
		.options = { OPTIONS(
			{ "config", 0, NULL, "print the block for the top of ~/.ssh/config" },
			{ "stdio", 0, NULL, "serve one connection, as that block's ProxyCommand" }) },
		.max_words = 1,
		.takes_rest = true,
		.runs_command = true,
	},
	{
		.name = "shell",
		.function = cmd_shell,
		.usage = "[NAME]",
		.summary = "open a shell in a box, beside its agent if that runs",
		.examples = "box shell fix",
		.options = { OPTIONS({ "env", 0, "NAME[=VALUE]", "pass a variable to this shell" }) },
		.max_words = 1,
		.runs_command = true,
	},
	{
		.name = "attach",
		.function = cmd_attach,
		.usage = "[NAME]",
		.summary = "return to a detached run; Ctrl-] detaches again",
		.examples = "box attach fix",
		.max_words = 1,
		.runs_command = true,
	},
	{
		.name = "wait",
		.function = cmd_wait,
		.usage = "[NAME...] [OPTION...]",
		.summary = "wait for boxes to finish, and give the first status that is not 0",
		.examples = "box wait try1 try2\nbox wait try1 try2 --any --turn",
		.options = { OPTIONS(
			{ "turn", 0, NULL, "until the agent waits or has ended, with nothing queued" },
			{ "any", 0, NULL, "until the first of them, whose name is printed" },
			{ "timeout", 0, "SECONDS", "give up waiting after this long, with status 124" }) },
		.max_words = -1,
		.runs_command = true,
	},
	{
		.name = "stop",
		.function = cmd_stop,
		.usage = "[NAME...]",
		.summary = "end all that runs in boxes; their files stay",
		.examples = "box stop fix",
		.max_words = -1,
	},
	{
		.name = "set",
		.function = cmd_set,
		.usage = "[NAME] OPTION...",
		.summary = "change what a box may touch",
		.details =
			"Network rules, ports and limits change at once, --env with the next command, --skip at the\n"
			"next reset, and the rest at the next start. --with needs the box idle, and takes over what\n"
			"it has done in that directory.",
		.examples = "box set fix --show .env\nbox set fix --publish 3000",
		.takes_keys = true,
		.max_words = 1,
	},
	{
		.name = "allow",
		.function = cmd_allow,
		.usage = "[NAME] HOST[:PORT]... | [NAME] --seen",
		.summary = "let a box reach hosts, at once",
		.examples = "box allow fix example.com '*.example.org'\nbox allow fix --seen",
		.options = { OPTIONS({ "seen", 0, NULL, "turn the hosts used so far into an allow list" }) },
		.max_words = -1,
	},
	{
		.name = "deny",
		.function = cmd_deny,
		.usage = "[NAME] HOST...",
		.summary = "keep a box from hosts, at once",
		.examples = "box deny fix example.com",
		.min_words = 1,
		.max_words = -1,
	},
	{
		.name = "log",
		.function = cmd_log,
		.usage = "[NAME] [OPTION...]",
		.summary = "show a box's runs and applies, connections, programs or output",
		.examples = "box log fix\nbox log fix --net -f",
		.options = { OPTIONS(
			{ "output", 0, NULL, "what agents and detached runs wrote to their terminal" },
			{ "text", 0, NULL, "with --output: as plain text, also into a pipe" },
			{ "net", 0, NULL, "connections" },
			{ "exec", 0, NULL, "programs refused and, with --audit on the box, started" },
			{ "follow", 'f', NULL, "keep printing while the box is live" }, JSON) },
		.max_words = 1,
	},
	{
		.name = "export",
		.function = cmd_export,
		.program = "box-archive",
		.usage = "[NAME] FILE",
		.summary = "write a box's work to a .tar.zst archive",
		.details = "The archive has neither the box's home nor its hidden files.",
		.examples = "box export fix fix.tar.zst",
		.options = { OPTIONS({ "force", 'f', NULL, "overwrite FILE" }) },
		.min_words = 1,
		.max_words = 2,
	},
	{
		.name = "import",
		.function = cmd_import,
		.program = "box-archive",
		.usage = "FILE [NAME] [--with DIR]",
		.summary = "make a box in the current project from an archive",
		.examples = "box import fix.tar.zst\nbox import fix.tar.zst theirs",
		.options = { OPTIONS(
			{ "with", 0, "DIR", "your clone of a further repository that it has work for" }) },
		.min_words = 1,
		.max_words = 2,
	},
	{
		.name = "jail",
		.function = cmd_jail,
		.usage = "[OPTION...] [-- CMD...]",
		.summary = "run a command in the sandbox, on the live directory, with no review",
		.details = "The current directory is writable, except for git's hooks and config, virtual\n"
			   "environments and files that tools run without being asked.",
		.examples = "box jail --agent codex\nbox jail --net off -- npm test",
		.options = { OPTIONS(
			{ "timeout", 0, "SECONDS", "end the command after this long, with status 124" }) },
		.takes_keys = true,
		.takes_rest = true,
		.runs_command = true,
	},
	{
		.name = "ui",
		.function = cmd_ui,
		.program = "box-ui",
		.usage = "[NAME] [--port N] [--no-open]",
		.summary = "watch, review and answer in the browser",
		.details =
			"It serves a page on 127.0.0.1 until you press Ctrl-C, and opens it, at NAME if you give one.\n"
			"Each address works once; Enter prints another. From another machine, forward the same port.",
		.examples =
			"box ui\nbox ui fix\nssh -t -L 7070:127.0.0.1:7070 devbox box ui --port 7070 --no-open",
		.options = { OPTIONS({ "port", 0, "N", "listen on this port, and not on any free one" },
				     { "no-open", 0, NULL, "print the address, and start no browser" }) },
		.max_words = 1,
	},
	{
		.name = "mcp",
		.function = cmd_mcp,
		.usage = "[DIR] [OPTION...]",
		.summary = "let another agent drive boxes, as an MCP server",
		.details =
			"The agent starts it, and speaks to it on standard input and output. Its boxes get your config\n"
			"and these options. It cannot widen them, land work or touch your boxes, unless you say so.",
		.examples = "claude mcp add box -- box mcp \"$PWD\" --agent claude\n"
			    "codex mcp add box -- box mcp \"$PWD\" --agent codex",
		.options = { OPTIONS(
			{ "all-boxes", 0, NULL, "let it use the project's boxes that it did not make" },
			{ "allow-apply", 0, NULL, "let it land the work that it was shown" },
			{ "allow-agent", 0, "NAME", "let it choose this agent too" },
			{ "client", 0, "NAME", "keep its boxes apart from another client's" }) },
		.takes_keys = true,
		.max_words = 1,
	},
	{
		.name = "login",
		.function = cmd_login,
		.usage = "AGENT",
		.summary = "log an agent in for all boxes, apart from the host's login",
		.examples = "box login claude",
		.min_words = 1,
		.max_words = 1,
	},
	{
		.name = "doctor",
		.function = cmd_doctor,
		.usage = "[NAME] [--repair] [--json]",
		.summary = "try each protection from inside a real sandbox",
		.details =
			"With NAME it uses that box's options. On a host that cannot run a box it names the fix.",
		.examples = "box doctor\nbox doctor fix --json\nbox doctor --repair",
		.options = { OPTIONS(
			{ "repair", 0, NULL, "bring boxes back when the database is lost, damaged or old" },
			JSON) },
		.max_words = 1,
	},
	{
		.name = "gc",
		.function = cmd_gc,
		.usage = "[--json]",
		.summary = "free cached snapshots and the leftovers of crashes",
		.examples = "box gc",
		.options = { OPTIONS(JSON) },
	},
	{
		.name = "help",
		.function = cmd_help,
		.usage = "[COMMAND]",
		.summary = "show the commands, or one command's options",
		.examples = "box help apply",
		.max_words = 1,
	},
	{ 0 },
};
