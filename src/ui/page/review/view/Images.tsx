/** An image before and after. Whatever it is, the browser gets it only as the source of an <img>. */
import type { JSX } from "preact";
import { useEffect, useState } from "preact/hooks";
import { call } from "../../api/client";
import type { Side } from "../../api/types";
import { bytes, messageOf, Spinner, Text, visible } from "../../parts";
import type { ChangedFile } from "../state/file";

function Picture({ file, side }: { file: ChangedFile; side: Side }): JSX.Element {
	const [url, setUrl] = useState<string>();
	const [failure, setFailure] = useState<string>();
	const [pixels, setPixels] = useState("");
	const { change, review } = file;
	const title = side === "old" ? "Before" : "After";
	useEffect(() => {
		const leaving = new AbortController();
		call("image", { review, file: change.id, side }, { signal: leaving.signal }).then(
			(result) => setUrl(result.url),
			(error) => leaving.signal.aborted || setFailure(messageOf(error)),
		);
		return () => leaving.abort();
	}, [review]);
	return (
		<figure class={`rv-picture rv-picture-${side}`}>
			<div>
				{failure ? (
					<Text lines>{failure}</Text>
				) : url ? (
					<img
						src={url}
						alt={`${title}: ${visible(change.path)}`}
						onLoad={({ currentTarget }) =>
							setPixels(`${currentTarget.naturalWidth} × ${currentTarget.naturalHeight}`)
						}
						onError={() => setFailure("The browser cannot draw this file.")}
					/>
				) : (
					<Spinner />
				)}
			</div>
			<figcaption>
				<b>{title}</b> {[pixels, bytes(change[`${side}_size`])].filter(Boolean).join(" · ")}
			</figcaption>
		</figure>
	);
}

export function Images({ file }: { file: ChangedFile }): JSX.Element {
	const { old_version, new_version } = file.change;
	return (
		<div class="rv-images">
			{old_version && old_version !== new_version && <Picture file={file} side="old" />}
			{new_version && <Picture file={file} side="new" />}
		</div>
	);
}
