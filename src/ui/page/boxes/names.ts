// Names to offer for a new box. The server says which are allowed.

const fillers = new Set("a an and for in it of on please that the this to with".split(" "));

/** `stem`, or with the first number that makes it free. */
export function freeName(stem: string, taken: readonly string[]): string {
	const names = new Set(taken);
	let name = stem;
	for (let number = 2; names.has(name); number++) name = `${stem.replace(/-\d+$/, "")}-${number}`;
	return name;
}

/** "Fix the cart total" gives fix-cart-total. */
export function nameForTask(task: string): string {
	const words =
		task
			.slice(0, 200)
			.normalize("NFD")
			.replace(/[\p{M}'’]/gu, "")
			.toLowerCase()
			.match(/[a-z0-9]+/g) ?? [];
	return (
		words
			.filter((word) => !fillers.has(word))
			.slice(0, 3)
			.join("-")
			.slice(0, 32) || "task"
	);
}
