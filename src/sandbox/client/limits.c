/* Changes the limits of a live box. */
#include <errno.h>
#include <unistd.h>

#include "../limits/cgroup.h"
#include "../limits/usage.h"
#include "../state.h"
#include "../wire.h"
#include "box/fs.h"

/* Returns 1 if init has taken them up or has gone, and 0 if it is of a version that knows no limits. */
static int tell_init(const char *run_dir, const struct limits *limits, struct error *err)
{
	cleanup_run_state struct run_state state = RUN_STATE_INIT;

	if (run_state_open(run_dir, &state, err) < 0 ||
	    fs_write_file(state.dir, LIMITS_FILE, limits, sizeof(*limits), 0600, err) < 0)
		return -1;
	/* An init that is just ending does not listen. */
	for (; run_state_is_live(&state); usleep(1000)) {
		cleanup_close int init = run_state_connect(&state);
		cleanup_message struct message answer = { 0 };

		if (init < 0 && errno != ENOENT && errno != ECONNREFUSED)
			return error_sys(err, "cannot reach the box's init");
		if (init >= 0 && wire_say(init, ASK_LIMITS, WIRE_VERSION) == 0 && wire_receive(init, &answer))
			return answer.kind == SAY_ACCEPTED;
	}
	return 1;
}

int limits_update(const char *run_dir, const struct limits *limits, bool waits[LIMITS], struct error *err)
{
	if (!sandbox_is_live(run_dir))
		return 0;
	bool has_cgroup = usage_has_cgroup(run_dir);
	int told =
		has_cgroup && cgroup_change(run_dir, limits, err) < 0 ? -1 : tell_init(run_dir, limits, err);

	limits_each(which) waits[which] = limits->of[which] && !(which == LIMIT_DISK ? told : has_cgroup);
	return told < 0 ? -1 : 0;
}
