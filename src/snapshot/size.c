/* How much room a directory takes. */
#include <fts.h>

#include "box/snapshot.h"

uint64_t disk_use(const char *path)
{
	cleanup_free char *root = xstrdup(path);
	FTS *walk = fts_open((char *[]){ root, NULL }, FTS_PHYSICAL | FTS_NOCHDIR | FTS_XDEV, NULL);
	uint64_t bytes = 0;

	for (const FTSENT *entry; walk && (entry = fts_read(walk));)
		if (entry->fts_info == FTS_D || entry->fts_info == FTS_F)
			bytes += (uint64_t)entry->fts_statp->st_blocks * 512 /
				 (entry->fts_info == FTS_F && entry->fts_statp->st_nlink
					  ? entry->fts_statp->st_nlink
					  : 1);
	if (walk)
		fts_close(walk);
	return bytes;
}
