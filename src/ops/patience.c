#include "patience.h"

#include <unistd.h>

#include "box/proc.h"

#define LONGEST_PAUSE_MS 100

struct patience patience_for(unsigned seconds)
{
	return (struct patience){ .deadline = seconds ? proc_now_ms() + seconds * INT64_C(1000) : 0 };
}

bool patience_pause(struct patience *patience)
{
	if (patience->deadline && proc_now_ms() >= patience->deadline)
		return false;
	if (patience->pause_ms < LONGEST_PAUSE_MS)
		patience->pause_ms++;
	usleep(patience->pause_ms * 1000);
	return true;
}
