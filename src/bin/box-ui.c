/* `box ui`, which needs libevent as well as all that a review does; box hands it over whole. */
#include "box/cmd.h"

int main(int argc, char **argv)
{
	return cmd_main(argc, argv, NULL);
}
