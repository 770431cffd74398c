/** Why a tile did not come. Without a status, the browser got no answer that it may read. */
export function tileTrouble(address: string, status?: number): string {
  const server = `The tile server ${address.split("/")[2]}`;
  if (status === 200) return `${server} sent no picture. Check the tile address.`;
  if (status === 404) return `${server} has no tile for this place or zoom level (HTTP 404).`;
  const cause = status
    ? `refused the base map (HTTP ${status})`
    : "gave no tile: it may be down, or closed to other sites";
  return `${server} ${cause}. Try later, or pick another base map.`;
}
