export interface Login {
  username: string;
  password: string;
}

export const basicAuthorization = ({ username, password }: Login): string =>
  `Basic ${Buffer.from(`${username}:${password}`).toString('base64')}`;

export const loginInUrl = ({ username, password }: URL): Login | undefined =>
  username ? { username: decodeURIComponent(username), password: decodeURIComponent(password) } : undefined;
