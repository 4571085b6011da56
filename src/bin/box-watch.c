/* Records an agent's turns for as long as its run lasts. */
#include "box/ops/watch.h"

int main(int argc, char **argv)
{
	return watch_main(argc, argv);
}
