/* Hearing of a command without being its client. */
#include "../wire.h"

struct sandbox_news sandbox_hear(int witness)
{
	cleanup_message struct message message = { 0 };

	if (!wire_receive(witness, &message))
		return (struct sandbox_news){ .kind = NEWS_NO_MORE };
	if (message.kind == SAY_STARTED)
		return (struct sandbox_news){ .kind = NEWS_STARTED,
					      .master = message.fd_count ? fd_take(&message.fds[0]) : -1 };
	return (struct sandbox_news){ .kind = NEWS_EXITED,
				      .status = message.value & ~EXITED_BY_FORCE,
				      .by_force = message.value & EXITED_BY_FORCE };
}
