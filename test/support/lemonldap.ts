import { spawn } from "node:child_process";
import { generateKeyPairSync } from "node:crypto";
import { once } from "node:events";
import { existsSync, mkdirSync, writeFileSync } from "node:fs";
import { createServer } from "node:net";
import { join } from "node:path";
import { onTestFinished } from "vitest";
import { CLIENT } from "./company.ts";
import { scratchDir } from "./harness.ts";
import { listenOnLoopback, startRoundRobin } from "./remote-core.ts";

const PORTAL = "/usr/share/lemonldap-ng/portal";

/** Whether Debian's LemonLDAP::NG is installed, with the two modules that its OpenID part needs. */
export const LEMONLDAP = [
  `${PORTAL}/templates`,
  "/usr/share/perl5/String/Random.pm",
  "/usr/share/perl5/IO/String.pm",
].every(existsSync);

// The portal with its static files. Its built-in user list, where a password is the user's name, is read from a file.
const APPLICATION = `
use Plack::Builder;
use JSON;
use Lemonldap::NG::Portal::Main;
use Lemonldap::NG::Portal::UserDB::Demo;
package NoCaptcha { use Mouse; extends "Lemonldap::NG::Portal::Main::Plugin"; sub init { 1 } $INC{"NoCaptcha.pm"} = 1; }
my $portal = Lemonldap::NG::Portal::Main->run({});
builder {
  enable "Static", path => qr{^/static/}, root => "${PORTAL}/htdocs";
  enable "Static", path => qr{^/javascript/}, root => "/usr/share";
  sub {
    open my $file, "<", "users.json" or die;
    %Lemonldap::NG::Portal::UserDB::Demo::demoAccounts = %{ decode_json(<$file>) };
    $portal->(@_);
  };
};`;

function configuration(folder: string, origin: string, redirectUri: string) {
  const pem = { format: "pem", type: "pkcs1" } as const;
  const { privateKey, publicKey } = generateKeyPairSync("rsa", { modulusLength: 2048 });
  const sessions = { Directory: join(folder, "sessions"), LockDirectory: join(folder, "locks") };
  return {
    cfgNum: 1,
    cfgDate: 1,
    locationRules: {},
    // No page here shows a captcha, but the usual module would not load without ImageMagick.
    captcha: "NoCaptcha",
    portalDisplayRegister: 0,
    portal: `${origin}/`,
    domain: "127.0.0.1",
    key: "a key for tests",
    securedCookie: 0,
    sameSite: "Lax",
    authentication: "Demo",
    userDB: "Same",
    demoExportedVars: { uid: "uid", mail: "mail" },
    macros: { isVerified: "1" },
    whatToTrace: "uid",
    globalStorage: "Apache::Session::File",
    globalStorageOptions: { ...sessions, generateModule: "Lemonldap::NG::Common::Apache::Session::Generate::SHA256" },
    persistentStorage: "Apache::Session::File",
    persistentStorageOptions: sessions,
    localSessionStorageOptions: { cache_root: join(folder, "cache") },
    issuerDBOpenIDConnectActivation: 1,
    oidcServiceMetaDataIssuer: origin,
    oidcServiceKeyIdSig: "1",
    oidcServicePrivateKeySig: privateKey.export(pem),
    oidcServicePublicKeySig: publicKey.export({ format: "pem", type: "spki" }),
    oidcRPMetaDataExportedVars: { fabric: { email: "mail", email_verified: "isVerified;bool" } },
    oidcRPMetaDataOptions: {
      fabric: {
        oidcRPMetaDataOptionsClientID: CLIENT.id,
        oidcRPMetaDataOptionsClientSecret: CLIENT.secret,
        oidcRPMetaDataOptionsRedirectUris: redirectUri,
        oidcRPMetaDataOptionsIDTokenSignAlg: "RS256",
        oidcRPMetaDataOptionsRequirePKCE: 1,
        oidcRPMetaDataOptionsAllowOffline: 1,
      },
    },
  };
}

async function freePort(): Promise<number> {
  const probe = createServer();
  const port = await listenOnLoopback(probe);
  await once(probe.close(), "close");
  return port;
}

/** LemonLDAP::NG as a company's OpenID provider, on loopback, with all its files in a scratch folder. */
export async function startLemonLdap(redirectUri: string) {
  const folder = scratchDir();
  // Its server takes one connection at a time, and would wait for ever on one that a browser opened in advance.
  const front = await startRoundRobin();
  onTestFinished(() => front.close());
  const write = (name: string, text: string) => writeFileSync(join(folder, name), text);
  const setUsers = (roles: string[]) =>
    write(
      "users.json",
      JSON.stringify(Object.fromEntries(roles.map((uid) => [uid, { uid, mail: `${uid}@example.com` }]))),
    );
  for (const name of ["sessions", "locks"]) mkdirSync(join(folder, name));
  setUsers(["operator", "viewer"]);
  write("portal.psgi", APPLICATION);
  write("lmConf-1.json", JSON.stringify(configuration(folder, front.origin, redirectUri)));
  write(
    "portal.ini",
    `[all]\nlogLevel = warn\nlogger = Lemonldap::NG::Common::Logger::Std\n[configuration]\ntype = File\ndirName = ${folder}\n` +
      `[portal]\nstaticPrefix = /static\ntemplateDir = ${PORTAL}/templates\nlanguages = en\n`,
  );

  const port = await freePort();
  const env = { PATH: process.env.PATH, LLNG_DEFAULTCONFFILE: join(folder, "portal.ini") };
  const args = ["--server", "Standalone", "--host", "127.0.0.1", "--port", String(port), "portal.psgi"];
  const child = spawn("plackup", args, { cwd: folder, env });
  const exited = once(child, "exit");
  onTestFinished(async () => void (child.kill() && (await exited)));
  let log = "";
  await new Promise((resolve, reject) => {
    child.stderr.on("data", (chunk) => {
      log += chunk;
      if (log.includes("Accepting connections")) resolve(undefined);
    });
    exited.then(() => reject(new Error(`LemonLDAP::NG ended early: ${log}`)), reject);
  });
  front.ports.push(port);
  const keys: any = await (await fetch(`${front.origin}/oauth2/jwks`)).json().catch(() => {
    throw new Error(`LemonLDAP::NG gave no keys: ${log}`);
  });
  return {
    issuer: front.origin,
    keys,
    setUsers,
    /** Gives what `work` gave while the provider did not answer. */
    async whileDown<T>(work: () => Promise<T>): Promise<T> {
      const down = createServer((socket) => socket.destroy());
      front.ports[0] = await listenOnLoopback(down);
      return work().finally(() => {
        front.ports[0] = port;
        down.close();
      });
    },
  };
}
