import { signal } from "@preact/signals";
import { X } from "lucide-preact";
import { Fragment, type ComponentChildren, type JSX } from "preact";
import { useId, useLayoutEffect, useRef } from "preact/hooks";
import { Button } from "./Button";

interface DialogProps {
	title: ComponentChildren;
	/** Escape, or the cross. The dialog is open for as long as it is rendered. */
	onClose: () => void;
	/** A button of type "submit", Enter in an input, or Ctrl+Enter anywhere. */
	onSubmit?: () => unknown;
	/** The buttons at its foot. */
	actions?: ComponentChildren;
	wide?: boolean;
	children?: ComponentChildren;
}

/** A modal dialog. The focus starts on the child with `autofocus`, and returns to where it was. */
export function Dialog({ title, onClose, onSubmit, actions, wide, children }: DialogProps): JSX.Element {
	const dialog = useRef<HTMLDialogElement>(null);
	const heading = useId();
	useLayoutEffect(() => {
		const element = dialog.current;
		element?.showModal();
		return () => element?.close();
	}, []);
	return (
		<dialog
			ref={dialog}
			class={wide ? "dialog dialog-wide" : "dialog"}
			aria-labelledby={heading}
			onCancel={(event) => {
				event.preventDefault();
				onClose();
			}}
			// A browser closes it at a second Escape whatever the page says.
			onClose={({ currentTarget }) => currentTarget.isConnected && currentTarget.showModal()}
		>
			<form
				onSubmit={(event) => {
					event.preventDefault();
					onSubmit?.();
				}}
				onKeyDown={(event) => {
					if (event.key !== "Enter" || !(event.ctrlKey || event.metaKey)) return;
					event.preventDefault();
					event.currentTarget.querySelector<HTMLButtonElement>("button[type=submit]")?.click();
				}}
			>
				<h2 id={heading}>{title}</h2>
				<div class="dialog-body stack">{children}</div>
				{actions && <div class="dialog-actions row">{actions}</div>}
				<Button class="dialog-close" kind="quiet" icon={X} label="Close" onClick={onClose} />
			</form>
		</dialog>
	);
}

const opened = signal<readonly { id: number; content: JSX.Element }[]>([]);
let lastId = 0;

/** Shows a dialog above any screen. Resolves to what it passes to `close`. */
export function openDialog<T = void>(make: (close: (result: T) => void) => JSX.Element): Promise<T> {
	return new Promise((resolve) => {
		const id = ++lastId;
		const content = make((result) => {
			opened.value = opened.value.filter((other) => other.id !== id);
			resolve(result);
		});
		opened.value = [...opened.value, { id, content }];
	});
}

/** Asks before an act. Enter alone never agrees to a dangerous one. */
export function confirm(ask: {
	title: ComponentChildren;
	body?: ComponentChildren;
	verb: string;
	danger?: boolean;
}): Promise<boolean> {
	return openDialog<boolean>((close) => (
		<Dialog
			title={ask.title}
			onClose={() => close(false)}
			onSubmit={() => close(true)}
			actions={
				<>
					<Button autofocus={ask.danger} onClick={() => close(false)}>
						Cancel
					</Button>
					<Button type="submit" autofocus={!ask.danger} kind={ask.danger ? "danger" : "primary"}>
						{ask.verb}
					</Button>
				</>
			}
		>
			{ask.body}
		</Dialog>
	));
}

export function Dialogs(): JSX.Element {
	return (
		<>
			{opened.value.map(({ id, content }) => (
				<Fragment key={id}>{content}</Fragment>
			))}
		</>
	);
}
