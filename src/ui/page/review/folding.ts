/** Which files start folded, and why. */
import type { FileChange } from "../api/types";

const LOCK_FILE =
	/[^/](\.lock|[.-]lock\.(json|ya?ml|hcl)|\.lockfile)$|(^|\/)(bun\.lockb|npm-shrinkwrap\.json|go(\.work)?\.sum|Package\.resolved|pylock\.toml)$/;
const LARGE_FILE = 3000;
/** A browser cannot scroll through much more than this. */
export const MOST_ROWS = 400_000;

export function isLockFile(file: FileChange): boolean {
	return LOCK_FILE.test(file.path) && (file.new_mode ?? file.old_mode) === "100644";
}

export function reasonToFold(file: FileChange): string | null {
	if (!file.rows) return null;
	if (isLockFile(file)) return "Lock file";
	return file.rows > LARGE_FILE ? "Large change" : null;
}
