/* Export and import, whose libarchive would slow the start of every review; box hands them over whole. */
#include "box/cmd.h"

int main(int argc, char **argv)
{
	return cmd_main(argc, argv, NULL);
}
