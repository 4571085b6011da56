// What the screens are made of.
import "./parts.css";

export { Badge, type Tone } from "./Badge";
export { Button, Segmented } from "./Button";
export { confirm, Dialog, Dialogs, openDialog } from "./Dialog";
export { afterDrawing, useDrawn } from "./drawn";
export { Field } from "./Field";
export { Filter, matcher } from "./Filter";
export { ago, bytes, count, grouped } from "./format";
export { Icon, Spinner, type LucideIcon } from "./Icon";
export { showShortcuts, useShortcuts, type Shortcut } from "./keys";
export { Menu, type MenuItem } from "./Menu";
export { Callout, EmptyState, ErrorState, Failure, Loading, messageOf } from "./States";
export { Text } from "./Text";
export { toast, toastError, Toasts } from "./toast";
export { visible, visiblePieces, type Piece } from "./visible";
