/* libevent's events, with the project's habits. */
#include <stdlib.h>

#include "state.h"

struct event *watch_new(struct gateway *gateway, int fd, short what, event_callback_fn callback,
			void *context)
{
	struct event *event = event_new(gateway->base, fd, what, callback, context);

	if (!event)
		abort();
	return event;
}

void watch_for_ms(struct event *event, int milliseconds)
{
	event_add(event, &(struct timeval){ milliseconds / 1000, milliseconds % 1000 * 1000 });
}

void watch_free(struct event **event)
{
	if (*event)
		event_free(*event);
	*event = NULL;
}
