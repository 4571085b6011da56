/* The commands that need libgit2; box hands them over whole. */
#include "box/cmd.h"

int main(int argc, char **argv)
{
	return cmd_main(argc, argv, NULL);
}
