/** Keeps a list at its end while it grows, unless the reader has scrolled away from there. Gives what stops that. */
export function follow(list) {
  let isAtEnd = true;
  let lastTop = 0;
  list.onscroll = () => {
    const distance = list.scrollHeight - list.scrollTop - list.clientHeight;
    if (distance < 40 || list.scrollTop < lastTop) isAtEnd = distance < 40;
    lastTop = list.scrollTop;
  };
  const observer = new MutationObserver(() => {
    if (isAtEnd) list.scrollTop = list.scrollHeight;
  });
  observer.observe(list, { subtree: true, childList: true, characterData: true });
  return () => observer.disconnect();
}
