/* The commands that need libgit2 or libarchive; box hands them over whole. */
#include "box/cmd.h"

int main(int argc, char **argv)
{
	return cmd_main(argc, argv, NULL);
}

/*
 * Debian's libgit2 parses every CA certificate as it starts, which is most of the time that a review
 * takes. This program opens no connection, so it stands in for the function that would read them.
 */
int mbedtls_x509_crt_parse_file(void *chain, const char *path);

int mbedtls_x509_crt_parse_file(void *chain, const char *path)
{
	(void)chain;
	(void)path;
	return 0;
}
