#include "box/alongside.h"

static void *run(void *context)
{
	struct alongside *side = context;

	side->result = side->work(side->context, &side->err);
	return NULL;
}

void alongside_start(struct alongside *side, int (*work)(void *context, struct error *err), void *context)
{
	*side = (struct alongside){ .work = work, .context = context };
	side->is_running = pthread_create(&side->thread, NULL, run, side) == 0;
	if (!side->is_running)
		run(side);
}

int alongside_end(struct alongside *side, int result, struct error *err)
{
	if (side->is_running)
		pthread_join(side->thread, NULL);
	side->is_running = false;
	if (side->result >= 0)
		return result;
	*err = side->err;
	return -1;
}
