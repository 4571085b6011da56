#include "box/alongside.h"

#include <errno.h>

static void *run(void *context)
{
	struct alongside *side = context;

	side->result = side->work(side->context, &side->err);
	return NULL;
}

int alongside_start_apart(struct alongside *side, int (*work)(void *context, struct error *err),
			  void *context, struct error *err)
{
	*side = (struct alongside){ .work = work, .context = context };
	errno = pthread_create(&side->thread, NULL, run, side);
	side->is_running = errno == 0;
	return side->is_running ? 0 : error_sys(err, "cannot start a thread");
}

void alongside_start(struct alongside *side, int (*work)(void *context, struct error *err), void *context)
{
	if (alongside_start_apart(side, work, context, &(struct error){ 0 }) < 0)
		run(side);
}

void alongside_abandon(struct alongside *side)
{
	if (side->is_running)
		pthread_join(side->thread, NULL);
	side->is_running = false;
}

int alongside_end(struct alongside *side, int result, struct error *err)
{
	alongside_abandon(side);
	if (side->result >= 0)
		return result;
	*err = side->err;
	return -1;
}
