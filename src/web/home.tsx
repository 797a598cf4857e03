import { Page } from "./layout.tsx";

const AccountLinks = () => (
  <div class="actions">
    <a class="button" href="/account/consents">
      Your clients
    </a>
    <a class="button" href="/account/changes">
      Your changes
    </a>
  </div>
);

interface HomeProps {
  /** The MCP endpoint's URL. */
  resource: string;
  simulated: boolean;
}

/** What someone sees who opens the server's address, or the MCP endpoint's, in a browser. */
export function HomePage({ resource, simulated }: HomeProps) {
  return (
    <Page title="Connect a client" viewer={{ simulated }}>
      <p>Add this address to your MCP host as a remote server. The host will bring you back here to sign in.</p>
      <p class="exact">{resource}</p>
      <p>Already connected? See which clients have access, and the changes that they have proposed.</p>
      <AccountLinks />
    </Page>
  );
}

export function NoSuchPage({ resource, simulated }: HomeProps) {
  return (
    <Page title="No such page" viewer={{ simulated }}>
      <p>
        The address for an MCP host is <code>{resource}</code>.
      </p>
      <AccountLinks />
    </Page>
  );
}
