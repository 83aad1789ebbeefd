import { changeFeed, type Feed } from './feed';

export const FEEDS: Feed[] = [
  changeFeed('findings', 'read'),
  changeFeed('problems', 'read'),
  changeFeed('alerts', 'read'),
  changeFeed('cases', 'review'),
];
