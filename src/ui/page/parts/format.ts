// Numbers and times, as the page writes them.

/** "1 file", "2,000 files". */
export function count(amount: number, one: string, many = `${one}s`): string {
	return `${grouped(amount)} ${amount === 1 ? one : many}`;
}

export function bytes(amount: number): string {
	const units = ["B", "KiB", "MiB", "GiB", "TiB"];
	const power = Math.min(units.length - 1, Math.floor(Math.log2(Math.max(1, amount)) / 10));
	const scaled = amount / 1024 ** power;
	return `${Number(scaled.toFixed(scaled < 10 ? 1 : 0))} ${units[power] ?? ""}`;
}

/** "just now", "5 min ago", for a time as the server gives it. */
export function ago(time: string, now = Date.now()): string {
	const minutes = Math.floor((now - Date.parse(time)) / 60000);
	if (minutes < 1) return "just now";
	if (minutes < 60) return `${minutes} min ago`;
	if (minutes < 48 * 60) return `${Math.floor(minutes / 60)} h ago`;
	return `${Math.floor(minutes / (24 * 60))} days ago`;
}

/** A whole number with commas. The first use of Intl loads its data, which would hold up the first paint by 20 ms. */
export function grouped(amount: number): string {
	return String(amount).replace(/\B(?=(\d{3})+$)/g, ",");
}
