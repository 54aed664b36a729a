/** The OpenStack releases, oldest first. */
export const RELEASES = ["zed", "2023.1", "2023.2", "2024.1", "2024.2", "2025.1", "2025.2", "2026.1"] as const;

export type Release = (typeof RELEASES)[number];

export function isAtLeast(release: Release, other: Release): boolean {
  return RELEASES.indexOf(release) >= RELEASES.indexOf(other);
}
