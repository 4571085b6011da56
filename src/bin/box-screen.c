/* The terminal emulator, for `box attach` and `box log --output`. */
#include <unistd.h>

#include "box/screen.h"

int main(int argc, char **argv)
{
	/* By now it may do none of what a C library or a sanitizer does on the way out. */
	_exit(argc < 1 ? STATUS_USAGE : screen_main(argv + 1, STDIN_FILENO, STDOUT_FILENO));
}
