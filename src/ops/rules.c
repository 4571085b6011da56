#include "rules.h"

#include "box/net.h"
#include "box/notice.h"
#include "box/sandbox.h"

int rules_save(struct store *store, const struct box *box, struct error *err)
{
	cleanup_free char *run_dir = box_run_dir(box), *log_dir = box_log_dir(box);
	const struct net_config config = { .run_dir = run_dir, .log_dir = log_dir, .options = &box->options };

	/* The gateway comes first: it may refuse a port, and then nothing is saved. */
	return net_update(&config, err) < 0 ? -1 : store_save_options(store, box, err);
}

void rules_warn_if_unused(const struct box *box)
{
	cleanup_free char *run_dir = box_run_dir(box);
	enum net_mode mode = box->options.net;

	if (mode == NET_OFF || mode == NET_HOST)
		notice_warn("rules have no effect under --net %s: 'box set %s --net allow' turns them on",
			    options_net_name(mode), box->name);
	else if (sandbox_is_live(run_dir) && !net_has_gateway(run_dir))
		notice_warn("'%s' is live without a gateway, so the rules hold only after 'box stop %s'",
			    box->name, box->name);
}
