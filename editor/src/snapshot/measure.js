// Measures a rendered page for site_render_snapshot: the area to photograph, its elements' boxes, and what looks wrong.
//
// The server's Chromium runs this very text, so it is plain JavaScript and imports nothing.

export async function measure(page, { nodeId, skip }) {
  /** Models shrink a larger image anyway. */
  const LONGEST_SIDE = 1568;
  const LISTED = 1000;
  const WARNINGS = 12;
  const { documentElement: root, defaultView: view, body } = page;

  const images = [...page.images];
  for (const image of images) image.loading = "eager";
  const loaded = Promise.allSettled([page.fonts.ready, ...images.map((image) => image.decode())]);
  await Promise.race([loaded, new Promise((resolve) => setTimeout(resolve, 8000))]);
  for (const animation of page.getAnimations()) {
    if (Number.isFinite(animation.effect?.getComputedTiming().endTime)) animation.finish();
    else animation.cancel();
  }

  const boxOf = (element) => {
    const { x, y, width, height } = element.getBoundingClientRect();
    return [x + view.scrollX, y + view.scrollY, width, height].map(Math.round);
  };
  const nameOf = (element) => {
    const from = element.getAttribute("uid:from");
    if (element.hasAttribute("uid")) return `<${element.localName}> ${element.getAttribute("uid")}`;
    return from ? `A <${element.localName}> of the document ${from}` : `A <${element.localName}> from a field`;
  };
  const overflowOf = (element) => view.getComputedStyle(element).overflowX;

  const subject = nodeId ? page.querySelector(`[uid="${nodeId}"]`) : body;
  const size = [root.clientWidth, root.scrollHeight];
  const [left, top, width, height] = subject === body ? [0, 0, ...size] : subject ? boxOf(subject) : [0, 0, 0, 0];
  const tallest = Math.max(1600, Math.round(size[0] * 1.4));
  const [x, y] = [Math.max(left, 0), Math.max(top, 0) + skip];
  const rest = top + height - y;
  const area = [x, y, Math.min(left + width - x, 4000), Math.min(rest, tallest)];
  if (area[2] < 1 || area[3] < 1) return { size, scale: 1, nodes: [], warnings: [] };

  const warnings = [];
  const nodes = [];
  const [pushesOut, spills] = [new Set(), new Map()];
  // Outer elements come first, so a list that is cut short still shows the layout.
  const queue = [{ element: subject, isContained: false }];
  for (const { element, isContained } of queue) {
    const box = boxOf(element);
    const isShown = box[2] > 0 && box[3] > 0;
    if (isShown && element.hasAttribute("uid") && box[1] < y + area[3] && box[1] + box[3] > y) {
      nodes.push({ uid: element.getAttribute("uid"), tag: element.localName, box });
    }
    const excess = box[0] + box[2] - size[0];
    if (isShown && !isContained && excess > 1 && root.scrollWidth > size[0]) {
      if (!pushesOut.has(element.parentElement)) warnings.push(`${nameOf(element)} overflows the viewport by ${excess}px.`);
      pushesOut.add(element);
    }
    const ownText = [...element.childNodes].some((child) => child.nodeType === 3 && child.data.trim());
    // A box of one pixel holds text for screen readers.
    if (ownText && element.clientWidth > 1 && !["auto", "scroll"].includes(overflowOf(element))) {
      const [across, down] = [element.scrollWidth - element.clientWidth, element.scrollHeight - element.clientHeight];
      // Tight lines let glyphs reach a little past their box.
      const slack = parseFloat(view.getComputedStyle(element).fontSize) / 2;
      if (across > 1 || down > slack) spills.set(element, across > 1 ? `${across}px too wide` : `${down}px too tall`);
    }
    if (element.localName === "svg") continue;
    const contains = isContained || (element !== body && overflowOf(element) !== "visible");
    for (const child of element.children) queue.push({ element: child, isContained: contains });
  }
  for (const [element, how] of spills) warnings.push(`${nameOf(element)} overflows: its text is ${how} for its box.`);

  const own = new URL(page.baseURI).origin;
  const failed = images.filter((image) => subject.contains(image) && image.naturalWidth === 0);
  const isElsewhere = ({ src }) => /^https?:/.test(src) && !src.startsWith(`${own}/`);
  for (const image of failed.filter((image) => !isElsewhere(image))) {
    warnings.push(`${nameOf(image)} is a broken image: ${image.getAttribute("src")?.slice(0, 120) || "it has no src"}`);
  }
  const elsewhere = failed.filter(isElsewhere).length;
  const distinct = [...new Set(warnings)];
  const listed = distinct.slice(0, WARNINGS);
  if (distinct.length > WARNINGS) listed.push(`${distinct.length - WARNINGS} more like these.`);
  if (elsewhere) listed.push(`Snapshots load nothing from other hosts, so ${elsewhere} image(s) from there are blank. Visitors may see them.`);

  const scale = Math.min(1, LONGEST_SIDE / Math.max(area[2], area[3]));
  return { size, area, scale, nodes: nodes.slice(0, LISTED), nodeCount: nodes.length, warnings: listed, next: rest > tallest ? skip + tallest : undefined };
}
