// A slider through a list of events, with a mark for each, and Play.

import { ChevronLeft, ChevronRight, Pause, Play } from "lucide-react";
import { useEffect, useEffectEvent, useState } from "react";

import { Button, IconButton, type Tone } from "../kit";

const PLAY_MS = 1_400;
/** While the thumb is dragged, the page follows at most this often. */
const FOLLOW_MS = 120;

interface ScrubberProps {
  label: string;
  /** Oldest first. */
  steps: readonly { seq: number; label: string; tone: Tone }[];
  seq: number;
  onChange: (seq: number) => void;
}

export function Scrubber({ label, steps, seq, onChange }: ScrubberProps) {
  const [dragged, setDragged] = useState<number>();
  const [isPlaying, setPlaying] = useState(false);
  const last = steps.length - 1;
  const index = Math.max(0, steps.findLastIndex((step) => step.seq <= (dragged ?? seq)));
  const goTo = (index: number) => steps[index] && onChange(steps[index].seq);

  const follow = useEffectEvent(() => {
    if (dragged !== undefined) onChange(dragged);
    setDragged(undefined);
  });
  const isDragging = dragged !== undefined;
  useEffect(() => {
    const timer = isDragging ? setTimeout(follow, FOLLOW_MS) : undefined;
    return () => clearTimeout(timer);
  }, [isDragging]);

  const advance = useEffectEvent(() => {
    goTo(index + 1);
    if (index + 1 >= last) setPlaying(false);
  });
  useEffect(() => {
    const timer = isPlaying ? setInterval(advance, PLAY_MS) : undefined;
    return () => clearInterval(timer);
  }, [isPlaying]);

  function togglePlaying() {
    if (!isPlaying && index === last) goTo(0);
    setPlaying(!isPlaying);
  }

  if (last < 1) return null;
  const at = (index: number) => `${(index / last) * 100}%`;
  return (
    <div className="scrubber">
      <Button className="icon-button" variant="primary" icon={isPlaying ? Pause : Play} aria-label={isPlaying ? "Pause" : "Play"} onClick={togglePlaying} />
      <div className="scrubber-track">
        <div aria-hidden>
          <b style={{ width: at(index) }} />
          {steps.map((step, place) => <i key={step.seq} data-tone={step.tone} data-ahead={place > index || undefined} style={{ left: at(place) }} />)}
        </div>
        <input
          type="range"
          aria-label={label}
          aria-valuetext={`${index + 1} of ${steps.length}: ${steps[index]?.label}`}
          max={last}
          value={index}
          onChange={({ target }) => {
            setPlaying(false);
            setDragged(steps[target.valueAsNumber]?.seq);
          }}
        />
      </div>
      <IconButton size="sm" icon={ChevronLeft} label="Earlier" onClick={() => goTo(index - 1)} />
      <span className="scrubber-count">{index + 1} of {steps.length}</span>
      <IconButton size="sm" icon={ChevronRight} label="Later" onClick={() => goTo(index + 1)} />
    </div>
  );
}
