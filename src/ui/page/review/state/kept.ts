/** Values that outlast a reload. */
import { signal, type Signal } from "@preact/signals";

export function recall<T>(name: string, otherwise: T, storage = sessionStorage): T {
	try {
		return (JSON.parse(storage.getItem(name) ?? "null") as T | null) ?? otherwise;
	} catch {
		return otherwise;
	}
}

export function keep(name: string, value: unknown, storage = sessionStorage): void {
	try {
		storage.setItem(name, JSON.stringify(value));
	} catch {
		// The storage is full. The value still lasts as long as the page.
	}
}

export function kept<T>(name: string, initial: T, storage = sessionStorage): Signal<T> {
	const value = signal(recall(name, initial, storage));
	value.subscribe((now) => keep(name, now, storage));
	return value;
}
