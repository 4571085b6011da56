#include "lookout.h"

#include "../state.h"
#include "box/notice.h"
#include "box/proc.h"

#define INTERVAL_MS 1000
/* From here on the kernel picks them, for tests and helpers that nobody wants to open. */
#define FIRST_EPHEMERAL 32768
#define MOST_HINTS 10

struct lookout_ports {
	struct port_set before, settled;
	int hints;
};

static void list_listened(const char *run_dir, struct port_set *ports)
{
	pid_t init = run_state_init_pid(run_dir);

	if (init > 0)
		ports_listened(init, ports);
}

void sandbox_unpublished_ports(const char *run_dir, struct port_set *ports)
{
	list_listened(run_dir, ports);
	ports_keep_unpublished(run_dir, ports);
}

/* With a terminal, a port has to be there twice in a row. */
static void look(struct lookout *lookout, const struct sandbox_terminal *terminal)
{
	struct port_set now = { 0 }, fresh = { 0 };

	if (!lookout->ports)
		lookout->ports = xcalloc(1, sizeof(*lookout->ports));
	struct lookout_ports *known = lookout->ports;

	if (known->hints < MOST_HINTS)
		list_listened(lookout->run_dir, &now);
	for (unsigned port = 0; (port = port_set_next(&now, port)) && port < FIRST_EPHEMERAL;) {
		if (port_set_has(&known->settled, port) || (terminal && !port_set_has(&known->before, port)))
			continue;
		port_set_put(&fresh, port, true);
		port_set_put(&known->settled, port, true);
	}
	known->before = now;
	ports_keep_unpublished(lookout->run_dir, &fresh);
	for (unsigned port = 0; (port = port_set_next(&fresh, port)) && known->hints < MOST_HINTS;
	     known->hints++) {
		cleanup_free char *command = port_publish_command(lookout->box, port);
		cleanup_free char *text = xformat(
			"Port %u is open only inside the box. To reach it from the host: %s", port, command);
		const struct notice notice = { NOTICE_INFO, text, NULL };

		if (terminal)
			terminal->interject(terminal->context, &notice);
		else
			notice_post(&notice);
	}
}

int lookout_serve(struct lookout *lookout, const struct sandbox_terminal *terminal)
{
	if (!terminal || !terminal->may_interject || !(lookout->box || lookout->tidings.run_dir))
		return -1;
	int64_t now = proc_now_ms();

	if (lookout->due > now)
		return (int)(lookout->due - now);
	if (lookout->due && terminal->may_interject(terminal->context)) {
		tidings_tell(&lookout->tidings, terminal);
		if (lookout->box)
			look(lookout, terminal);
	}
	lookout->due = now + INTERVAL_MS;
	return INTERVAL_MS;
}

void lookout_conclude(struct lookout *lookout)
{
	if (lookout->box)
		look(lookout, NULL);
}

void lookout_free(struct lookout *lookout)
{
	mem_free_pointer(&lookout->ports);
}
