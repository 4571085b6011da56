box-config(5)

# NAME

box-config - the config file and hooks of box

# SYNOPSIS

_~/.config/box/config_

_~/.config/box/hooks/_

# DESCRIPTION

The file sets the defaults of new boxes, and defines agents. It and the hooks
are below *XDG_CONFIG_HOME* if that is set. Nothing is ever read from a project,
so a repository cannot widen its own sandbox.

The format is INI, in UTF-8. A comment starts at a # or ; that begins a word;
quote a value that holds one. Lines may be indented, and do not continue. An
unknown section, key or value is an error that names its line.

# SECTIONS

*[box]*
	Defaults for every project.

*[project PATH]*
	Defaults for the project whose root is _PATH_.

*[agent NAME]*
	Adds an agent, or changes one of the presets: *claude*, *cline*, *codex*,
	*copilot*, *crush*, *gemini*, *kilo*, *opencode*, *pi* and *qwen*.

Flags beat the project's section, which beats *[box]*; lists add up. These two
sections are read when a box is made, and *box set* changes one that exists.
Agents' sections are read at each run, and *check* at each apply.

# BOX AND PROJECT KEYS

All but *untracked*, *check* and *deny* are also options of *box new*. Repeat a key for
each value of a list; hosts and ports may also share a line, between commas or
spaces. In a path, *~* is your home, and a relative one starts at the project's
root. A _BOOLEAN_ is true, yes, on or 1, or else false, no, off or 0.

*agent* = _NAME_
	The box's agent, or *none*.

*home* = overlay|empty
	A copy-on-write view of your home with its secrets hidden (the default),
	or a private one.

*strict* = _BOOLEAN_
	Allow lists only: an empty home, the system's directories, a minimal
	environment and *net = allow*.

*with* = _DIR_
	Another repository, which is reviewed and lands with the project.

*ro* = _PATH_
	A host path to share live and read-only.

*rw* = _PATH_
	A host path to share live and writable. This bypasses review.

*hide* = _PATH_
	A path to hide. If nothing has that very name, variables, wildcards and
	lists between commas are expanded, as for the other paths.

*show* = _PATH_
	A path to show that would be hidden.

*skip* = _PATH_
	An untracked or ignored path to leave out of the snapshot.

*env* = _NAME_[=_VALUE_]
	A variable to pass in, even a secret. A bare _NAME_ is read at each run.

*net* = public|allow|off|host
	What the box may reach: any public address (the default), the listed
	hosts, nothing, or all that the host does.

*allow* = _HOST_[:_PORT_]
	A host or \*.domain to allow. Alone, it means *net = allow*.

*deny* = _HOST_[:_PORT_]
	A host to refuse, whatever else allows it.

*publish* = [_HOSTPORT_:]_PORT_
	A TCP port of the box to publish on the host's loopback. A _HOSTPORT_ of
	0 picks a free one.

*host-port* = _PORT_
	A port of the host to make appear at localhost in the box.

*deny-exec* = _PROGRAM_
	A program never to run: a name, or a path. Several may share a line.

*allow-exec* = _PATH_
	Run only the programs at or below these paths.

*memory* = _SIZE_
	The most memory that a box may use, as in 512M or 4G. For this key and
	the next three, *none* is no limit.

*cpus* = _N_
	How many processors' time a box may use, as in 1.5.

*pids* = _N_
	The most processes and threads that a box may have.

*disk* = _SIZE_
	How much a box may write before its programs are ended. A jail goes
	without it.

*root* = _BOOLEAN_
	A writable system, and *sudo* in the box. A jail goes without.

*audit* = _BOOLEAN_
	Log each program that is started.

*fast-git* = auto|on|off
	Whether git in a box is told which files were written. The default, *auto*,
	is on for a large project. A jail goes without.

*untracked* = ask|land|hold
	What *box apply* does with untracked text files. The default is to ask
	on a terminal, and to hold them without one.

*check* = _CMD_
	A shell command that has to pass, in a throwaway box, on what *box apply*
	would leave. It is read at each apply.

# AGENT KEYS

Only *command* is required. Values are words, which quotes group as in the
shell. A further line adds to a key whose value ends in "..." here, and replaces
any other. An empty value clears a key. A path may start with *~* or
${_VARIABLE_:-_DEFAULT_}; a relative one starts at *state*.

*command* = _COMMAND_
	The program and its options.

*install* = _COMMAND_
	How to install it, shown if it is missing.

*env* = _NAME_[=_VALUE_]...
	Variables to set, or to pass on.

*allow* = _HOST_...
	Hosts that it may always reach.

*state* = _DIRECTORY_
	The directory of its files; by default your home.

*history* = _DIRECTORY_...
	Its conversations, which are kept for each project and hidden on the
	host.

*history-env* = _NAME_[=_VALUE_]...
	Variables that point the agent at them.

*history-except* = _DIRECTORY_...
	Directories in those that hold programs. They are empty and read-only.

*hide* = _PATH_...
	More paths to hide in every box. The last name may hold wildcards.

*login* = _FILE_
	Its login, in JSON. The refresh tokens in it are never lent to a box.

*withhold* = _FIELD_...
	More fields to empty in the login and settings, at any depth.

*login-command* = _COMMAND_
	What *box login* runs.

*login-lent-with* = '_JSON_'
	What to add to a login that is lent.

*login-dir-env* = _VARIABLE_
	The variable that moves its login, and the lock beside it, to another
	directory. All boxes then have the same one.

*login-renews* = _URL_ ...
	Where it renews a login. The broker passes that on for one box at a
	time. One to a line.

*login-renews-env* = _VARIABLE_
	The variable that overrules the first of those.

*login-refuse* = _TEXT_...
	A shared login that holds one of these strings is not used.

*api* = _KEY_VARIABLE_ _URL_VARIABLE_ _URL_ ...
	An API key to keep out of the box, the variable from which the agent
	reads its base URL, and the usual base URL. One to a line.

*chooses-like* = _PRESET_
	The preset whose own settings choose the key and the base URL, as they
	do on the host. If it is empty, the *api* lines alone do.

*trust* = _DIRECTORY_...
	Projects in these may say, in their own settings for the agent, where a
	key goes.

*stored-key* = _FILE_ _FIELD_
	Where the agent saves the key of the first *api*.

*api-args* = _OPTION_...
	Options to add when it has a key. {url} stands for the base URL.

*settings* = _FILE_ '_JSON_' ...
	Where the box does not see that file, it starts with the host's plus
	this. "{project}" and {placeholder} are filled in. One to a line.

*api-settings* = _FILE_ '_JSON_' ...
	The same, but written at each run in which the agent has a key.

*login-settings* = _FILE_ '_JSON_' ...
	The same, but written at each run in which it has a login instead.

## Keys for turns

In these arguments {prompt} stands for the prompt, as one word, and
{conversation} for the id that the agent reported. {args} is where the model's
arguments and those after *--* go; without it they come first.

*first-turn* = _ARGUMENTS_
	For one turn without an interface. The answer is what it prints.

*next-turn* = _ARGUMENTS_
	The same, for a turn that goes on from an earlier one.

*open* = _ARGUMENTS_
	Those that give its interface a prompt.

*resume* = _ARGUMENTS_
	Those that open the interface on the box's conversation.

*model* = _ARGUMENTS_
	Those that choose {model}.

*fork* = _ARGUMENTS_
	Those that make it resume in a copy of the conversation.

*answer-field* = _FIELD_
	Where the answer is, if it prints JSON.

*conversation-field* = _FIELD_
	Where the conversation's id is in that.

*reports* = _EVENTS_
	Which of *ready*, *start*, *ask* and *end* its interface reports, by
	running _/run/box/report_.

*hook-file* = _FILE_ '_TEXT_' ...
	Written at each start, in the box's home or in _/run/box/agent_. {note}
	stands for what the agent is told of the box. One to a line.

*hook-args* = _OPTION_...
	Options to add at each start. {note} or "{project}" is filled in.

*hook-env* = _NAME_=_VALUE_...
	Variables to set at each start.

*hooks* = _EVENT_...
	The events for a *hook-file* whose text is {hooks}.

# HOOKS

Hooks are executables in _~/.config/box/hooks/_. They run on the host, outside
any sandbox, in the project's root, with *BOX_NAME*, *BOX_ID* and *BOX_PROJECT*
set. Their output goes to standard error, but for that of *on-wait*, which is
dropped. No lock is held meanwhile, so a hook may call *box*. One that exists but
cannot be run counts as failed. In a box with several repositories, *pre-apply*
and *post-apply* run once for each that has work.

*post-new*
	Runs after a box is made, before its first command. A failure is a
	warning.

*pre-apply*
	Runs before landing, with the patch on standard input. *BOX_COMMITS*
	names a file that has the same work commit by commit. If it fails,
	nothing lands.

*post-apply*
	Runs after landing. A failure is a warning.

*on-wait*
	Runs when an agent's turn ends or it asks something, with *BOX_ACTIVITY*
	(*waiting*, *done* or *failed*), and its words on standard input. Nothing
	waits for it. A failure goes to *box log*.

*pre-destroy*
	Runs before a box is removed. If it fails, the box stays.

There are samples in _PREFIX/share/box/hooks/_.

# EXAMPLE

```
[box]
agent = claude
hide = ~/Documents

[project ~/src/shop]
allow = example.com, *.example.org
host-port = 5432
skip = data
ro = data

[agent aider]
command = aider --yes-always
api = OPENAI_API_KEY OPENAI_API_BASE https://api.openai.com/v1
```

# SEE ALSO

*box*(1), and _config.md_, _agents.md_, _agent-turns.md_ and _network.md_ in
_PREFIX/share/doc/box/docs/_
