/* What the shells run at each Tab: box-complete WORD... */
#include <stdio.h>

#include "box/complete.h"

int main(int argc, char **argv)
{
	cleanup_strv struct strv words = { 0 }, lines = { 0 };

	for (int i = 1; i < argc; i++)
		strv_add(&words, argv[i]);
	complete_words(&words, &lines);
	strv_each (line, &lines)
		puts(*line);
	return 0;
}
