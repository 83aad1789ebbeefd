export interface StorageStatus {
  /** What the data takes. */
  usedBytes: number;
  /** Room inside the file that will be used again or given back. */
  reusableBytes: number;
  /** What is left on the file system; `null` where the store cannot tell. */
  diskFreeBytes: number | null;
  diskTotalBytes: number | null;
  retentionDays: number;
  retentionBytes: number | null;
  /** When the oldest recording arrived. */
  oldestReceivedAt: number | null;
  /** How fast data arrives, before retention; `null` until some minutes have been watched. */
  growthBytesPerDay: number | null;
  /** Until the disk is full; `null` when retention keeps the data from filling it, or the growth is unknown. */
  daysLeft: number | null;
  /** How many days back recordings will reach, once age or size limits them. */
  daysKept: number;
  /** The data is over `retentionBytes`, and nothing more may be deleted. */
  isOverLimit: boolean;
  damagedReads: number;
  history: { at: number; usedBytes: number }[];
}
