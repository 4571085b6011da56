/* The program that users run. It links only light libraries, so that a sandbox starts at once. */
#include "box/cmd.h"

int main(int argc, char **argv)
{
	return cmd_main(argc, argv, "box-git");
}
