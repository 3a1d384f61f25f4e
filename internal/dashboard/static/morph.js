// Changes a part of the page to match a fresh rendering of it, and keeps every node that it can.
// A kept node keeps its focus, typed text and scroll position.

// These attributes belong to the reader and to live.js, not to the server.
const local = new Set(["open", "aria-busy"]);

// A node with an id matches only its namesake, so a note never passes to another approval.
const key = (node) => `${node.nodeName}#${node.getAttribute?.("id") ?? ""}`;

// morph leaves alone any node for which isHeld is true.
export function morph(node, fresh, isHeld) {
  if (node.isEqualNode(fresh)) return;
  if (node.nodeType !== Node.ELEMENT_NODE) {
    node.nodeValue = fresh.nodeValue;
  } else if (!isHeld(node)) {
    morphAttributes(node, fresh);
    morphChildren(node, fresh, isHeld);
  }
}

function morphAttributes(node, fresh) {
  for (const name of new Set([...node.getAttributeNames(), ...fresh.getAttributeNames()])) {
    const value = fresh.getAttribute(name);
    if (local.has(name) || value === node.getAttribute(name)) continue;
    if (value === null) node.removeAttribute(name);
    else node.setAttribute(name, value);
  }
}

function morphChildren(parent, fresh, isHeld) {
  const unmatched = Map.groupBy(parent.childNodes, key);
  const children = [...fresh.childNodes].map((wanted) => {
    const kept = unmatched.get(key(wanted))?.shift();
    if (kept) morph(kept, wanted, isHeld);
    return kept ?? wanted;
  });
  for (const nodes of unmatched.values()) nodes.forEach((node) => node.remove());
  arrange(parent, children);
}

// Moving an element resets its focus and scroll position, so what is in its way moves if it can.
function arrange(parent, children) {
  let next = parent.firstChild;
  for (const child of children) {
    const yields = () => next.nodeType === Node.TEXT_NODE || child.contains(document.activeElement);
    while (child.parentNode === parent && next !== child && yields()) {
      const passed = next;
      next = next.nextSibling;
      passed.remove();
    }
    if (next === child) next = next.nextSibling;
    else parent.insertBefore(child, next);
  }
}
