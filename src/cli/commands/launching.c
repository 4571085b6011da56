#include "launching.h"

#include <fcntl.h>
#include <unistd.h>

#include "box/term_io.h"
#include "box/turns.h"

int timeout_from_args(const struct args *args, unsigned *timeout, struct error *err)
{
	const char *given = args_value(args, "timeout");
	long long seconds = 0;

	if (given && !str_to_number(given, 1, 366 * 86400, &seconds))
		return error_usage(
			err, "--timeout takes a whole number of seconds, from 1 to a year, not '%s'", given);
	*timeout = (unsigned)seconds;
	return 0;
}

static char *read_prompt_file(const char *path, struct error *err)
{
	if (str_equal(path, "-"))
		return prompt_read("the prompt on standard input", STDIN_FILENO, err);
	cleanup_close int fd = open(path, O_RDONLY | O_CLOEXEC);
	cleanup_free char *what = fd < 0 ? NULL : xformat("the prompt in %s", path);

	if (fd < 0)
		error_sys(err, "cannot read the prompt in %s", path);
	return fd < 0 ? NULL : prompt_read(what, fd, err);
}

int run_from_args(const struct args *args, struct run_request *request, char **read, struct error *err)
{
	const char *file = args_value(args, "prompt-file");

	if (launch_from_args(args, &request->launch, err) < 0)
		return -1;
	if (file && args_has(args, "prompt"))
		return error_usage(err, "--prompt and --prompt-file do not go together");
	if (file && !(*read = read_prompt_file(file, err)))
		return -1;
	request->prompt = file ? *read : args_value(args, "prompt");
	request->model = args_value(args, "model");
	request->new_conversation = args_has(args, "new-conversation");
	request->on_terminal = isatty(STDIN_FILENO) && isatty(STDOUT_FILENO);
	return 0;
}

int launch_from_args(const struct args *args, struct launch *launch, struct error *err)
{
	launch->argv = args->rest;
	launch->agent = args_value(args, "agent");
	launch->io = &term_io;
	launch->detach = args_has(args, "detach");
	return timeout_from_args(args, &launch->timeout, err);
}
