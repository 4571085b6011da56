/* The signals that stop a scan or a copy. */

#include "layer.h"

volatile sig_atomic_t snapshot_signal;

static const int stop_signals[] = { SIGINT, SIGTERM, SIGHUP };
static struct sigaction earlier[COUNT(stop_signals)];

static void note_signal(int number)
{
	snapshot_signal = number;
}

void snapshot_catch_signals(void)
{
	/* A second signal ends the process at once; the next sweep then clears up. */
	struct sigaction action = { .sa_handler = note_signal, .sa_flags = SA_RESETHAND | SA_RESTART };

	for (size_t i = 0; i < COUNT(stop_signals); i++)
		if (sigaction(stop_signals[i], NULL, &earlier[i]) == 0 && earlier[i].sa_handler != SIG_IGN)
			sigaction(stop_signals[i], &action, NULL);
}

int snapshot_release_signals(void)
{
	for (size_t i = 0; i < COUNT(stop_signals); i++)
		sigaction(stop_signals[i], &earlier[i], NULL);
	return snapshot_signal;
}
