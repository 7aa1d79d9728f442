{
  description = "school-core";

  inputs.nixpkgs.url = "github:NixOS/nixpkgs/nixos-25.05";

  outputs =
    { self, nixpkgs }:
    let
      systems = [ "x86_64-linux" "aarch64-linux" "x86_64-darwin" "aarch64-darwin" ];
      shellsFor =
        system:
        let
          pkgs = nixpkgs.legacyPackages.${system};
        in
        rec {
          # What the gate builds, lints and tests this project with.
          verifyShell = pkgs.mkShell { packages = [ pkgs.nodejs_22 pkgs.git ]; };

          # Adds what `npm run test:system` drives.
          default = pkgs.mkShell {
            inputsFrom = [ verifyShell ];
            packages =
              (with pkgs; [ actionlint cargo rustc go postgresql tmux (python3.withPackages (p: [ p.pytest ])) ])
              ++ pkgs.lib.optionals pkgs.stdenv.isLinux (with pkgs; [ bubblewrap chromium iproute2 ]);
          };
        };
    in
    {
      devShells = nixpkgs.lib.genAttrs systems shellsFor;
    };
}
