/* box-probe ACT TARGET...: makes each attempt for `box doctor`, and prints a 1 if it worked, else a 0. */
#include <stdio.h>
#include <unistd.h>

#include "box/doctor.h"

int main(int argc, char **argv)
{
	for (int i = 1; i + 1 < argc; i += 2)
		if (write(STDOUT_FILENO, doctor_attempt(argv[i], argv[i + 1]) ? "1" : "0", 1) != 1)
			return STATUS_FAILED;
	return 0;
}
