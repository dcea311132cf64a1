import { Screen } from "../app";

export default function Home() {
  return <Screen title="Home">{null}</Screen>;
}
