// The way in: sign-in, or for a signed-in user the screens and the prompts that any of them may need.

import { Compass, Lock } from "lucide-react";
import { Suspense, useEffect, useState } from "react";
import { matchRoute, Route, Router, useLocation, useRouter } from "wouter";

import { onEvent, onFrame, outbox, streamIsLive, touchesAccess, touchesKind, useCan } from "../data";
import { startOutbox } from "../data/outbox";
import { loadSession, session, signInState } from "../data/session";
import { startStream } from "../data/stream";
import { Empty, Failed, LinkButton, Loading, Toasts, TooltipProvider } from "../kit";
import { useStore } from "../kit/store";
import { startPresence } from "../presence";
import { Publishing } from "../publish/open";
import { PasswordPrompt, SignInAgain } from "../sign-in/prompts";
import { SetUp, SignIn, Welcome } from "../sign-in/screens";
import { Boundary } from "./Boundary";
import { paletteIsOpen } from "./commands";
import { Frame } from "./Frame";
import { Palette } from "./Palette";
import { RefusedEdit } from "./RefusedEdit";
import { ROUTES } from "./routes";

const RETRY_MS = 2_000;

// A page only ever has one user, so these start once.
const stopWaiting = session.subscribe(() => {
  const signedIn = session.get();
  if (!signedIn) return;
  stopWaiting();
  startStream(signedIn);
  startOutbox(signedIn.user.id);
  startPresence();
  const reload = () => void loadSession().catch(() => {});
  onFrame((frame) => (touchesAccess(frame) || touchesKind("settings")(frame)) && reload());
  onEvent("rights", reload);
  streamIsLive.subscribe(reload);
  addEventListener("focus", reload);
});

export function App() {
  return (
    <Router base="/admin">
      <TooltipProvider delayDuration={450}>
        <Entrance />
        <Toasts />
      </TooltipProvider>
    </Router>
  );
}

function Entrance() {
  const [path] = useLocation();
  const [state, signedIn] = [useStore(signInState), useStore(session)];
  const [error, setError] = useState<unknown>();
  const load = () => void loadSession().catch(setError);
  useEffect(load, []);
  useEffect(() => {
    if (!error || state !== "unknown") return;
    const retry = setTimeout(load, RETRY_MS);
    return () => clearTimeout(retry);
  }, [error, state]);

  if (state === "unknown") return error ? <Failed error={error} retry={load} /> : null;
  if (path === "/welcome") return <Welcome />;
  if (state === "needsSetup") return <SetUp />;
  return signedIn ? <SignedIn /> : <SignIn />;
}

function SignedIn() {
  const [path, navigate] = useLocation();
  const { parser } = useRouter();
  const can = useCan();
  useEffect(() => void (path === "/setup" && navigate("/", { replace: true })), [path, navigate]);

  const route = ROUTES.find((route) => matchRoute(parser, route.pattern ?? route.path, path)[0]);
  const isAllowed = route && (!route.needs || can(...route.needs));
  const home = <LinkButton href="/">Go to Home</LinkButton>;
  const screen = (
    <Boundary key={route?.path}>
      <Suspense fallback={<Loading />}>
        {isAllowed && <Route path={route.pattern ?? route.path}><route.screen /></Route>}
        {route && !isAllowed && <Empty icon={Lock} title="Your role cannot open this" action={home}>Ask the site's owner if you need it.</Empty>}
        {!route && <Empty icon={Compass} title="There is nothing at this address" action={home} />}
      </Suspense>
    </Boundary>
  );
  return (
    <>
      {isAllowed && route.fullWindow ? screen : <Frame>{screen}</Frame>}
      <Prompts />
    </>
  );
}

function Prompts() {
  const { entries: [entry], refusal } = useStore(outbox);
  return (
    <>
      {useStore(paletteIsOpen) && <Palette />}
      <Publishing />
      {entry && refusal && <RefusedEdit entry={entry} refusal={refusal} />}
      <PasswordPrompt />
      {useStore(signInState) === "out" && <SignInAgain />}
    </>
  );
}
