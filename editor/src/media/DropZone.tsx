// The two ways to hand over files: dropping them, and the platform's file dialog.

import { Upload } from "lucide-react";
import { type DragEvent, type ReactNode, useRef, useState } from "react";

import { Button, type ButtonProps } from "../kit";
import "./media.css";

interface DropZoneProps {
  /** Without it, nothing can be dropped. */
  onFiles?: (files: File[]) => void;
  label?: string;
  className?: string;
  children: ReactNode;
}

export function DropZone({ onFiles, label = "Drop to upload", className = "", children }: DropZoneProps) {
  const [isOver, setOver] = useState(false);
  function claim(event: DragEvent) {
    if (!onFiles || !event.dataTransfer.types.includes("Files")) return false;
    event.preventDefault();
    event.stopPropagation();
    return true;
  }
  return (
    <div
      className={`drop-zone ${className}`}
      onDragOver={(event) => setOver(claim(event))}
      onDragLeave={({ currentTarget, relatedTarget }) => setOver(isOver && currentTarget.contains(relatedTarget as Node | null))}
      onDrop={(event) => {
        setOver(false);
        if (claim(event)) onFiles?.([...event.dataTransfer.files]);
      }}
    >
      {children}
      {isOver && <div className="drop-cover"><Upload aria-hidden />{label}</div>}
    </div>
  );
}

type FileButtonProps = ButtonProps & { accept?: string; multiple?: boolean; onFiles: (files: File[]) => void };

export function FileButton({ accept, multiple, onFiles, ...button }: FileButtonProps) {
  const input = useRef<HTMLInputElement>(null);
  return (
    <>
      <Button icon={Upload} onClick={() => input.current?.click()} {...button} />
      <input
        ref={input}
        type="file"
        hidden
        accept={accept}
        multiple={multiple}
        onChange={({ target }) => {
          onFiles([...(target.files ?? [])]);
          // So that the same file can be chosen again.
          target.value = "";
        }}
      />
    </>
  );
}
